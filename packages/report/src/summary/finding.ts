import { areaOf, type Finding, printable, type Report, SEVERITIES } from '@plugproof/core';
import { groupBy, hostName, joined } from './words.ts';

/** `file:line:column`, which terminals and editors open. */
export const position = ({ file, line, column }: Finding): string | undefined =>
  file && joined([file, line, line && column], ':');

export const placeOf = (finding: Finding, report: Report): string =>
  joined([
    position(finding) ?? (report.targets.length > 1 && finding.target),
    finding.server && `server ${finding.server}`,
    finding.hosts?.map(hostName).join(', '),
    finding.originalSeverity && `${finding.originalSeverity} by default, ${finding.severity} by configuration`,
  ]);

export function fixOf({ fix, rule, edits }: Finding, report: Report): string | undefined {
  const advice = fix ?? report.rules.find(({ id }) => id === rule)?.fix;
  return edits?.length ? joined([advice, '(Can be fixed with check --fix.)'], ' ') : advice;
}

/** The repeats of one rule at one severity, gravest first. */
export const findingGroups = (findings: readonly Finding[]): [Finding, ...Finding[]][] =>
  SEVERITIES.flatMap((severity) =>
    groupBy(
      findings.filter((finding) => finding.severity === severity),
      (finding) => finding.rule,
    ),
  );

/** A rule's findings that read alike but for the names, paths and numbers in them have one cause, and one heading. */
export function causeGroups(findings: readonly Finding[]): [Finding, ...Finding[]][] {
  const causeOf = ({ message, effect }: Finding) =>
    `${effect} ${message.replace(/"[^"]*"|`[^`]*`|\S*[\d/._:@-]\S+/g, '*').replace(/\d+/g, '*')}`;
  const rejects = ([{ severity, effect }]: [Finding, ...Finding[]]) => severity === 'error' && effect === 'reject';
  const groups = findingGroups(findings).flatMap((ofRule) => {
    const causes = groupBy(ofRule, causeOf).sort((a, b) => b.length - a.length);
    // Some messages quote plain words, and would each get a heading. So the rarest causes share the last one.
    const [first, ...rest] = causes.splice(ofRule[0].severity === 'error' ? 5 : 2).flat();
    return first ? [...causes, [first, ...rest] satisfies [Finding, ...Finding[]]] : causes;
  });
  return [...groups.filter(rejects), ...groups.filter((group) => !rejects(group))];
}

/** A note that only repeats a line of the section on changes. */
export const isChangeNote = ({ severity, rule }: Finding): boolean => severity === 'note' && areaOf(rule) === 'changes';

/** Whether a finding is one of those that made the verdict `fail`. */
export const blocks = ({ severity }: Finding, { failOn }: Report): boolean =>
  severity === 'error' || severity === failOn;

export interface Excerpt {
  readonly before: string;
  readonly marked: string;
  readonly after: string;
}

/** The source line in printable form, split at the span that the finding is about and cut to about `room` columns. */
export function excerptOf(finding: Finding, room: number): Excerpt | undefined {
  const { snippet, snippetColumn = 1, column, endColumn, line, endLine = line } = finding;
  if (!snippet?.trim()) return undefined;
  const start = Math.max(0, (column ?? 0) - snippetColumn);
  const end = column ? (endLine === line ? (endColumn ?? column + 1) - snippetColumn : snippet.length) : start;
  const lead = printable(snippet.slice(0, start)).trimStart();
  const span = printable(snippet.slice(start, Math.max(start, end)));
  const rest = printable(snippet.slice(Math.max(start, end))).trimEnd();
  const keep = Math.max(Math.floor(room / 3), room - span.length - rest.length);
  const before = lead.length > keep || snippetColumn > 1 ? `…${lead.slice(1 - keep)}` : lead;
  const cut = (text: string, length: number) =>
    text.length > length ? `${text.slice(0, Math.max(0, length - 1))}…` : text;
  const marked = cut(span, room - before.length);
  return { before, marked, after: marked === span ? cut(rest, room - before.length - marked.length) : '' };
}

/** Terminal cells: none for a combining mark, two for an East Asian character, or an emoji and its two code units. */
export const cells = (text: string): number =>
  text
    .replace(/[\u0300-\u036f]|[\ufe00-\ufe0f]/g, '')
    .replace(/[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/g, '..').length;

/** The source line with a marker under it, then the quoted lines, for formats with a fixed-width block. */
export function quotedLines(finding: Finding, room: number): string[] {
  const excerpt = excerptOf(finding, room);
  const lines = excerpt ? [excerpt.before + excerpt.marked + excerpt.after] : [];
  if (excerpt?.marked) lines.push(' '.repeat(cells(excerpt.before)) + '^'.repeat(cells(excerpt.marked)));
  return [...lines, ...(finding.detail ?? [])];
}
