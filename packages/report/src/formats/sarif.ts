import {
  areaOf,
  type FileEdit,
  type Finding,
  type Location,
  printable,
  type Report,
  type RuleInfo,
  truncate,
  type WaivedFinding,
} from '@plugproof/core';
import { toJson } from '../escape.ts';
import type { RenderOptions } from '../options.ts';
import { fixOf } from '../summary/finding.ts';
import { closingRows, sandboxWarnings, verdictSummary } from '../summary/verdict.ts';
import { groupBy, joined } from '../summary/words.ts';
import { repositoryPath } from './repository-path.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
/** GitHub's bands: high from 7, medium from 4, low below. */
const SECURITY_SEVERITY = { error: '8.0', warning: '5.0', note: '2.0' } as const;
const LEVELS = { bad: 'error', warn: 'warning', good: 'note', muted: 'note', plain: 'note' } as const;

export function renderSarif(report: Report, options: RenderOptions): string {
  const { tool, command, verdict, shard } = report;
  const notifications = [
    ...sandboxWarnings(report).map((text) => ({ level: 'warning', message: message(text) })),
    ...closingRows(report, Infinity).flatMap(({ label, lines }) =>
      lines.map(({ text, tone }) => ({ level: LEVELS[tone], message: message(`${label}: ${text}`) })),
    ),
  ];
  const run = {
    tool: { driver: { name: tool.name, version: tool.version, rules: report.rules.map(descriptor) } },
    automationDetails: { id: `plugproof/${command}${shard ? `-${shard.index}-of-${shard.count}` : ''}/` },
    invocations: [
      { executionSuccessful: verdict === 'pass' || verdict === 'fail', toolExecutionNotifications: notifications },
    ],
    columnKind: 'utf16CodeUnits',
    results: [...report.findings, ...report.waived].map((finding) => result(finding, report, options)),
    properties: { verdict, summary: printable(verdictSummary(report)) },
  };
  return toJson({ $schema: SCHEMA, version: '2.1.0', runs: [run] });
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
const message = (...lines: readonly string[]) => ({
  text: lines
    .map((line) =>
      printable(line)
        .replace(/[\\[\]]/g, '\\$&')
        .replace(/[{}]/g, '$&$&'),
    )
    .join('\n'),
});

function descriptor({ id, severity, summary, why, fix }: RuleInfo) {
  const area = areaOf(id);
  const security = area === 'security' || area === 'behaviour';
  return {
    id,
    shortDescription: { text: truncate(summary || id, 1024) },
    fullDescription: { text: truncate(why || id, 1024) },
    help: { text: joined([why, fix && `Fix: ${fix}`, `plugproof explain ${id}`], '\n\n') },
    defaultConfiguration: { level: severity },
    properties: {
      tags: security && area !== 'security' ? [area, 'security'] : [area],
      'security-severity': security ? SECURITY_SEVERITY[severity] : undefined,
    },
  };
}

function result(finding: Finding | WaivedFinding, report: Report, options: RenderOptions) {
  const { rule, severity, fingerprint, target, server, hosts, detail = [] } = finding;
  const fix = fixOf(finding, report);
  const ruleIndex = report.rules.findIndex(({ id }) => id === rule);
  // GitHub shows no result without a location, so one that has no file is put on its target.
  const uri = uriOf(repositoryPath(finding, options) ?? target);
  return {
    ruleId: rule,
    ruleIndex: ruleIndex < 0 ? undefined : ruleIndex,
    level: severity,
    message: message(finding.message || rule, ...detail, ...(fix ? [`Fix: ${fix}`] : [])),
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: region(finding) } }],
    fixes: fixes(finding, options),
    partialFingerprints: { primaryLocationLineHash: `${fingerprint.replace('sha256:', '').slice(0, 32)}:1` },
    fingerprints: { 'plugproof/v1': fingerprint },
    suppressions:
      'waiver' in finding ? [{ kind: 'external', justification: printable(finding.waiver.reason) }] : undefined,
    properties: { target, server, hosts },
  };
}

const uriOf = (path: string): string =>
  Buffer.from(path).toString().split('/').filter(Boolean).map(encodeURIComponent).join('/') || '.';

/** SARIF can state a change of bytes or text, but not one of a file's mode or of all its line ends. */
function fixes(finding: Finding, options: RenderOptions) {
  const { edits = [], fix = finding.rule } = finding;
  const artifactChanges = groupBy(edits, ({ file }) => file).map((ofFile) => ({
    artifactLocation: { uri: uriOf(repositoryPath({ ...finding, file: ofFile[0].file }, options) ?? '') },
    replacements: ofFile.map(replacement),
  }));
  const isStated = edits.length > 0 && edits.every(replacement);
  return isStated ? [{ description: message(fix), artifactChanges }] : undefined;
}

function replacement(edit: FileEdit) {
  if (edit.kind === 'replace') return { deletedRegion: region(edit), insertedContent: { text: edit.text } };
  return edit.kind === 'remove-bom' ? { deletedRegion: { byteOffset: 0, byteLength: 3 } } : undefined;
}

function region({ line = 1, column = 1, endLine = line, endColumn = column + 1 }: Partial<Location>) {
  return { startLine: line, startColumn: column, endLine, endColumn };
}
