import type { Report, ServerReport, TargetReport } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { bumpPhrase, changeRows } from '../summary/changes.ts';
import { likeTargets } from '../summary/overview.ts';
import { scriptSections } from '../summary/scripts.ts';
import {
  checkPhrase,
  foldServers,
  hasManyServers,
  outcomePhrase,
  scorecardOf,
  serverRows,
  serverTitle,
} from '../summary/server.ts';
import {
  areaPhrase,
  FEW_TARGETS,
  hasStory,
  hostRows,
  isClean,
  shownAreas,
  targetOrigin,
  targetTitle,
  trustRows,
} from '../summary/target.ts';
import { MARKS, phrase } from '../summary/tone.ts';
import { someOf, unique } from '../summary/words.ts';
import type { TextLayout } from './terminal.ts';

/** Paragraphs: a section for each of a few targets, or a line each for many, with the clean ones counted. */
export function targetParagraphs({ targets, command }: Report, out: TextLayout): string[][] {
  const sectionOf = command === 'diff' && !out.verbose ? comparison : section;
  const many = targets.length > FEW_TARGETS && !out.verbose;
  const brief = many ? targets.filter((target) => !hasStory(target)) : [];
  const whole = many ? targets.filter(hasStory) : targets;
  return [...whole.flatMap((target) => sectionOf(target, out)), overview(brief, out)];
}

function heading(target: TargetReport, out: TextLayout): string {
  return `${out.paint(targetTitle(target), 'bold')}  ${out.paint(targetOrigin(target), 'muted')}`.trimEnd();
}

/** A diff is about the changes. A server appears only to say why it could not be compared. */
function comparison(target: TargetReport, out: TextLayout): string[][] {
  const failed = target.servers.filter((server) => server.outcome === 'failed');
  return [
    [heading(target, out), ...changeLines(target, out)],
    ...failed.map((server) => serverLines(server, target, out)),
  ];
}

function section(target: TargetReport, out: TextLayout): string[][] {
  // Why these were not started is under "Not checked".
  const idle = target.servers.filter((server) => server.outcome === 'not-started' && !server.refused && !out.verbose);
  const names = someOf(unique(idle.map((server) => server.name)), 6);
  const tried = target.servers.filter((server) => !idle.includes(server));
  const rows = [
    ...hostRows(target, out.verbose),
    ...trustRows(target),
    { label: 'Servers', lines: idle.length > 0 ? [phrase(`${names} (not started)`, 'muted')] : [] },
  ];
  return [
    [heading(target, out), ...areaTable(target, out), ...out.rows(rows, 2)],
    ...(out.verbose ? tried : foldServers(tried)).map((server) => serverLines(server, target, out)),
    ...scriptSections(target, out.verbose).map(({ title, summary, rows }) => [
      ...out.hang(`  ${out.paint(title, 'bold')}  `, title.length + 4, summary.text, summary.tone),
      ...out.rows(rows, 2),
    ]),
    changeLines(target, out),
  ];
}

function areaTable(target: TargetReport, out: TextLayout): string[] {
  const areas = shownAreas(target).map((area) => ({ name: area.area, ...areaPhrase(area) }));
  const across = Math.min(3, Math.max(1, Math.floor(out.columns / 32)));
  const lines: string[] = [];
  for (let start = 0; start < areas.length; start += across) {
    const row = areas.slice(start, start + across).map(({ name, text, tone }, column, { length }) => {
      const status = out.paint(text, tone) + (column < length - 1 ? ' '.repeat(Math.max(1, 14 - text.length)) : '');
      return `${out.paint(MARKS[tone], tone)} ${out.paint(name.padEnd(15))}${status}`;
    });
    lines.push(`  ${row.join('')}`);
  }
  return lines;
}

function serverLines(server: ServerReport, target: TargetReport, out: TextLayout): string[] {
  const title = `Server ${serverTitle(server, target.servers)}`;
  const { text, tone } = outcomePhrase(server);
  const rows = serverRows(server, out.verbose).map((row) => {
    const checks = row.label === 'Protocol' ? scorecardOf(server) : row.label === 'Calls' ? server.calls : undefined;
    return out.verbose && checks ? { ...row, lines: [...row.lines, ...checks.map(checkPhrase)] } : row;
  });
  return [...out.hang(`  ${out.paint(title, 'bold')}  `, title.length + 4, text, tone), ...out.rows(rows, 2)];
}

function changeLines({ changes, servers }: TargetReport, out: TextLayout): string[] {
  if (!changes) return [];
  const { text, tone } = bumpPhrase(changes);
  return [
    ...out.hang(`  ${out.paint('Changes', 'bold')}  `, 11, text, tone),
    ...out.rows(changeRows(changes, hasManyServers(servers), out.verbose), 2),
  ];
}

function overview(targets: readonly TargetReport[], out: TextLayout): string[] {
  const groups = likeTargets(targets);
  const single = groups.filter(({ paths }) => paths.length === 1).flatMap(({ paths }) => paths);
  const width = Math.min(40, Math.max(0, ...single.map(({ length }) => length)));
  const lines = groups.flatMap(({ paths, tone, text, verdict }) => {
    const mark = out.paint(MARKS[tone], tone);
    const [only, ...others] = paths;
    if (only !== undefined && others.length === 0)
      return out.hang(`${mark} ${out.paint(only.padEnd(width), 'bold')}  `, width + 4, text);
    const count = plural(paths.length, 'target');
    return [
      ...out.hang(`${mark} ${out.paint(count, 'bold')}  `, count.length + 4, text),
      ...out.hang('    ', 4, someOf(paths, verdict === 'pass' ? 3 : 6), 'muted'),
    ];
  });
  const clean = targets.filter(isClean).length;
  const cleanLine = `${out.paint(MARKS.good, 'good')} ${plural(clean, 'target')} passed with no error or warning`;
  return clean > 0 ? [...lines, cleanLine] : lines;
}
