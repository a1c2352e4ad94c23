import { posix } from 'node:path';
import {
  areaOf,
  type FileEdit,
  type Finding,
  type Location,
  printable,
  type Report,
  type RuleInfo,
  sha256,
  truncate,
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
  const { tool, verdict } = report;
  const notifications = [
    ...sandboxWarnings(report).map((text) => ({ level: 'warning', message: message(text) })),
    ...closingRows(report, Infinity).flatMap(({ label, lines }) =>
      lines.map(({ text, tone }) => ({ level: LEVELS[tone], message: message(`${label}: ${text}`) })),
    ),
  ];
  const run = {
    tool: { driver: { name: tool.name, version: tool.version, rules: report.rules.map(descriptor) } },
    automationDetails: { id: category(report, options) },
    // GitHub refuses a run that did not succeed, findings and all. The notifications say what was not checked.
    invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
    columnKind: 'utf16CodeUnits',
    // GitHub ignores `suppressions`, and would open an alert for each waived finding.
    results: report.findings.map((finding) => result(finding, report, options)),
    properties: { verdict, waived: report.waived.length, summary: printable(verdictSummary(report)) },
  };
  return toJson({ $schema: SCHEMA, version: '2.1.0', runs: [run] });
}

/** An upload replaces the alerts of its category, so jobs that look at different folders must not share one. */
function category({ command, shard, targets }: Report, { pathPrefix = '' }: RenderOptions): string {
  // A package's new version takes the place of the last.
  const places = targets.map(({ path }) =>
    posix.join('/', pathPrefix, path.replace(/^(\w+:.+)@[^/]*$/, '$1')).split('/'),
  );
  const [first = []] = places;
  const parting = first.findIndex((name, index) => places.some((place) => place[index] !== name));
  const folder = (parting < 0 ? first : first.slice(0, parting)).filter(Boolean);
  return ['plugproof', shard ? `${command}-${shard.index}-of-${shard.count}` : command, ...folder, ''].join('/');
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

function result(finding: Finding, report: Report, options: RenderOptions) {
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
    // There are no `partialFingerprints`: GitHub's upload makes its own from the lines, and warns of any that differ.
    fingerprints: {
      'plugproof/v1': options.pathPrefix ? `sha256:${sha256(`${options.pathPrefix}\0${fingerprint}`)}` : fingerprint,
    },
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
