import {
  areaOf,
  type Finding,
  type HookReport,
  type InstallScriptReport,
  type Report,
  type TargetReport,
  truncate,
} from '@plugproof/core';
import { scriptName } from '@plugproof/core/internal';
import { escapeMarkup as xml } from '../escape.ts';
import { blocks, fixOf, placeOf, quotedLines } from '../summary/finding.ts';
import { shownAreas } from '../summary/target.ts';
import { closingRows, sandboxWarnings, verdictSummary } from '../summary/verdict.ts';
import { hostName, joined } from '../summary/words.ts';

interface Case {
  readonly name: string;
  readonly outcome?: 'failure' | 'error' | 'skipped';
  readonly message?: string;
  readonly lines?: readonly string[];
}

interface Suite {
  readonly name: string;
  readonly cases: readonly Case[];
}

/** A suite for each target, with a case for each area and each failing finding. Only a `pass` is all green. */
export function renderJunit(report: Report): string {
  const suites = [...report.targets.map((target) => targetSuite(target, report)), runSuite(report)];
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="plugproof ${xml(report.command)}" ${counts(suites.flatMap((suite) => suite.cases))}>`,
    ...suites.flatMap(({ name, cases }) => [
      `  <testsuite name="${xml(name)}" ${counts(cases)}>`,
      ...cases.map((each) => `    ${testcase(each, name)}`),
      '  </testsuite>',
    ]),
    '</testsuites>',
  ];
  return `${lines.join('\n')}\n`;
}

function targetSuite(target: TargetReport, report: Report): Suite {
  const own = report.findings.filter((finding) => finding.target === target.path);
  const cases = shownAreas(target).flatMap(({ area, status }): Case[] => {
    const findings = own.filter((finding) => areaOf(finding.rule) === area);
    const failures = findings.filter((finding) => blocks(finding, report)).map((finding) => failure(finding, report));
    const lines = findings
      .filter((finding) => !blocks(finding, report))
      .flatMap((finding) => describe(finding, report));
    if (failures.length > 0) return lines.length > 0 ? [...failures, { name: `${area} (advice)`, lines }] : failures;
    const unchecked = status === 'not-checked' || status === 'incomplete';
    return [{ name: area, lines, ...(unchecked && { outcome: 'skipped', message: status.replace('-', ' ') }) }];
  });
  const scripts = [...(target.installScripts ?? []), ...(target.hooks ?? [])].map(scriptCase);
  return { name: target.path, cases: [...cases, ...scripts] };
}

/** A failure is a case already, through its finding, so here it is only not a pass. */
const scriptCase = (script: HookReport | InstallScriptReport): Case => ({
  name: joined(
    [scriptName(script), 'host' in script && `(${hostName(script.host)})`, truncate(script.command, 80)],
    ' ',
  ),
  ...(script.outcome !== 'ran' && { outcome: 'skipped', message: joined([script.outcome, script.reason], ': ') }),
});

/** What belongs to no one target, and the verdict itself whenever no other case would show that it is not `pass`. */
function runSuite(report: Report): Suite {
  const paths = new Set(report.targets.map((target) => target.path));
  const strays = report.findings.filter((finding) => !paths.has(finding.target));
  const shown = report.verdict === 'pass' || report.findings.some((finding) => blocks(finding, report));
  const summary = `${report.verdict}: ${verdictSummary(report)}`;
  const verdict: Case = {
    name: shown ? 'summary' : 'verdict',
    outcome: shown ? undefined : report.verdict === 'fail' ? 'failure' : 'error',
    message: summary,
    lines: [
      summary,
      ...closingRows(report, Infinity).flatMap(({ label, lines }) => lines.map(({ text }) => `${label}: ${text}`)),
      ...strays.filter((finding) => !blocks(finding, report)).flatMap((finding) => describe(finding, report)),
    ],
  };
  const cases: Case[] = [
    ...strays.filter((finding) => blocks(finding, report)).map((finding) => failure(finding, report)),
    ...sandboxWarnings(report).map((message) => ({ name: 'sandbox', outcome: 'skipped', message }) as const),
    verdict,
  ];
  return { name: 'plugproof', cases };
}

const failure = (finding: Finding, report: Report): Case => ({
  name: joined(
    [finding.rule, finding.server, finding.file, `(${finding.fingerprint.replace('sha256:', '').slice(0, 8)})`],
    ' ',
  ),
  outcome: 'failure',
  message: finding.message,
  lines: describe(finding, report),
});

function describe(finding: Finding, report: Report): string[] {
  const fix = fixOf(finding, report);
  const rest = [placeOf(finding, report), ...quotedLines(finding, 100), fix && `fix: ${fix}`];
  return [
    `${finding.severity} ${finding.rule}: ${finding.message}`,
    ...rest.flatMap((line) => (line ? [`  ${line}`] : [])),
  ];
}

function counts(cases: readonly Case[]): string {
  const count = (outcome: Case['outcome']) => cases.filter((each) => each.outcome === outcome).length;
  return `tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" skipped="${count('skipped')}"`;
}

function testcase({ name, outcome, message = '', lines = [] }: Case, suite: string): string {
  const text = lines.map(xml).join('\n');
  const output = text && `<system-out>${text}</system-out>`;
  const inner = {
    failure: `<failure message="${xml(message)}">${text}</failure>`,
    error: `<error message="${xml(message)}">${text}</error>`,
    skipped: `<skipped message="${xml(message)}"/>${output}`,
    pass: output,
  }[outcome ?? 'pass'];
  return `<testcase classname="${xml(suite)}" name="${xml(name)}"${inner ? `>${inner}</testcase>` : '/>'}`;
}
