import { type Finding, printable, type Report } from '@plugproof/core';
import { defuseCommands } from '../escape.ts';
import type { RenderOptions } from '../options.ts';
import { findingGroups, fixOf } from '../summary/finding.ts';
import { closingRows, sandboxWarnings, verdictSummary } from '../summary/verdict.ts';
import { joined } from '../summary/words.ts';
import { repositoryPath } from './repository-path.ts';

const COMMANDS = { error: 'error', warning: 'warning', note: 'notice' } as const;

/** Workflow commands, gravest first: GitHub shows only the first ten of each kind in a step. */
export function renderAnnotations(report: Report, options: RenderOptions): string {
  const verdict = `${report.verdict.toUpperCase()}  ${verdictSummary(report)}`;
  const closing = closingRows(report, 3).flatMap(({ label, lines }) => lines.map(({ text }) => `${label}: ${text}`));
  const unexplained = report.verdict !== 'pass' && !report.findings.some(({ severity }) => severity === 'error');
  const lines = [
    ...sandboxWarnings(report).map((text) => command('warning', { title: 'plugproof' }, [text])),
    ...findingGroups(report.findings)
      .flat()
      .map((finding) => annotation(finding, report, options)),
    ...(unexplained ? [command('error', { title: 'plugproof' }, [verdict, ...closing])] : []),
    ...[...closing, verdict].map((line) => defuseCommands(printable(line))),
  ];
  return `${lines.join('\n')}\n`;
}

function annotation(finding: Finding, report: Report, options: RenderOptions): string {
  const { rule, severity, message, detail = [], line, endLine, server } = finding;
  const fix = fixOf(finding, report);
  // GitHub refuses columns on a span of several lines.
  const columns = endLine === line && { col: finding.column, endColumn: finding.endColumn };
  const title = joined([
    rule,
    !finding.file && report.targets.length > 1 && finding.target,
    server && `server ${server}`,
  ]);
  const properties = { file: repositoryPath(finding, options), line, endLine, ...columns, title };
  return command(COMMANDS[severity], properties, [message, ...detail, ...(fix ? [`Fix: ${fix}`] : [])]);
}

function command(
  name: string,
  properties: Readonly<Record<string, string | number | undefined>>,
  lines: readonly string[],
): string {
  const data = (text: string) => defuseCommands(printable(text)).replaceAll('%', '%25');
  const pairs = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${data(String(value)).replaceAll(':', '%3A').replaceAll(',', '%2C')}`],
  );
  return `::${name} ${pairs.join(',')}::${lines.map(data).join('%0A')}`;
}
