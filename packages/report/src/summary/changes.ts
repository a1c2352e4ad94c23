import type { Change, Changes, ComparedFinding, ListChanges } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { type Phrase, phrase, type Row, SEVERITY_TONES, type Tone } from './tone.ts';
import { groupBy, joined, someOf } from './words.ts';

/** In the order of reading. A change belongs to the first kind that takes it. */
const KINDS: readonly (readonly [string, Tone, (change: Change) => boolean])[] = [
  ['Risky', 'bad', (change) => change.risky === true],
  ['Breaking', 'bad', (change) => change.needs === 'major'],
  ['Scripts', 'warn', (change) => change.subject === 'script'],
  ['Requests', 'warn', (change) => change.subject === 'request' && change.notable === true],
  ['Added', 'good', (change) => change.kind === 'added'],
  ['Removed', 'plain', (change) => change.kind === 'removed'],
  ['Compatible', 'plain', (change) => change.kind === 'compatible'],
  ['Annotations', 'warn', (change) => change.kind === 'annotation'],
  ['Wording', 'plain', (change) => change.kind === 'wording'],
  ['Changed', 'plain', () => true],
];

export interface ChangeGroup {
  readonly label: string;
  readonly tone: Tone;
  readonly items: readonly Change[];
}

export function changeGroups({ items }: Changes): ChangeGroup[] {
  const labels = items.map((change) => KINDS.find(([, , takes]) => takes(change))?.[0]);
  return KINDS.map(([label, tone]) => ({
    label,
    tone,
    items: foldAlike(items.filter((_, i) => labels[i] === label)),
  })).filter((group) => group.items.length > 0);
}

/** One edit is read once, though it shows in several servers or was made to many tools. */
const foldAlike = (items: readonly Change[]): Change[] => foldBy('name', foldBy('server', items));

const foldBy = (key: 'name' | 'server', items: readonly Change[]): Change[] =>
  groupBy(items, (change) => JSON.stringify(key === 'server' || change.detail ? { ...change, [key]: '' } : change)).map(
    (group) => ({ ...group[0], [key]: group.flatMap((change) => change[key] ?? []).join(', ') }),
  );

/** A change as a sentence in three parts, so that a format can set the name apart. */
export function changeWords(change: Change, { label }: ChangeGroup, manyServers: boolean): [string, string, string] {
  const { subject, name, kind, server, detail } = change;
  const owner = manyServers && subject !== 'server' && server ? ` of ${server}` : '';
  const fate = (kind === 'added' || kind === 'removed') && label.toLowerCase() !== kind ? ` ${kind}` : '';
  const rest = `${owner}${fate}${detail ? `: ${detail}` : ''}`;
  if (subject === 'request') return ['during ', name, rest];
  return subject === 'instructions' ? [subject, '', rest] : [`${subject.replace('-', ' ')} `, name, rest];
}

export function bumpPhrase(changes: Changes): Phrase {
  const { from, to, needs, needsVersion, announced, versioning, changeset, items, notCompared } = changes;
  const planned = changeset ? ' (by its changeset)' : '';
  const versions = (from || to) && `${from ?? 'no version'} → ${to ?? 'no version'}${planned}`;
  if (versioning === 'lowered') return phrase(joined([versions, 'the version went down']), 'warn');
  if (versioning === 'reused') return phrase(joined([versions, 'other code under the same version']), 'warn');
  if (items.length === 0 && needs === 'none') {
    const none = listRows(changes, 0).length > 0 ? 'none in its own code' : 'none seen';
    return phrase(joined([versions, notCompared.length > 0 ? 'none in what was compared' : none]));
  }
  if (versioning === 'remote' || versioning === 'same')
    return phrase(joined([versions, plural(items.length, 'change')]));
  const least = needs !== 'major' && notCompared.some(({ required }) => required) ? 'at least ' : '';
  const zero = needsVersion?.startsWith('0.') && needs !== 'patch' ? 'below 1.0, that is ' : '';
  const bump =
    needs === 'none'
      ? 'no version bump'
      : `${least}a ${needs} bump${needsVersion ? ` (${zero}${needsVersion} or later)` : ''}`;
  const unsaid =
    versioning === 'pending'
      ? ', when its version is set'
      : needs === 'major'
        ? ', which such versions cannot announce'
        : '';
  const state = announced === undefined ? unsaid : announced ? ', and has it' : ', and does not have it';
  const text = joined([versions, `needs ${bump}${needs === 'none' ? '' : state}`]);
  return phrase(text, announced === false ? (needs === 'major' ? 'bad' : 'warn') : 'plain');
}

/** The tone of one line of a unified diff. */
export const patchTone = (line: string): Tone =>
  line.startsWith('+') ? 'good' : line.startsWith('-') ? 'bad' : line.startsWith('@@') ? 'muted' : 'plain';

export interface Rewording {
  readonly lead: string;
  readonly removed: string;
  readonly added: string;
  readonly trail: string;
}

/** Two texts as the whole words that they share at either end, and what differs between. */
export function rewording(before: string, after: string): Rewording {
  const [a, b] = [before.split(/(?<=\s)/), after.split(/(?<=\s)/)];
  const same = (x = '', y = '') => x.trimEnd() === y.trimEnd();
  let [start, end] = [0, 0];
  const shortest = Math.min(a.length, b.length);
  while (start < shortest && same(a[start], b[start])) start++;
  while (start + end < shortest && same(a.at(-1 - end), b.at(-1 - end))) end++;
  return {
    lead: (a.length > b.length ? a : b).slice(0, start).join(''),
    removed: a.slice(start, a.length - end).join(''),
    added: b.slice(start, b.length - end).join(''),
    trail: b.slice(b.length - end).join(''),
  };
}

/** The part that differs is never cut: it is what a reviewer must read. */
function rewordingLines({ before = '', after = '' }: Change): Phrase[] {
  const { lead, removed, added, trail } = rewording(before, after);
  const start = lead.length > 30 ? `…${lead.slice(-30).replace(/^\S*/, '')}` : lead;
  const end = trail.length > 30 ? `${trail.slice(0, 30).replace(/\S*$/, '')}…` : trail;
  const line = (sign: string, text: string) => `  ${sign} ${`${start}${text}${end}`.replace(/\s+/g, ' ')}`.trimEnd();
  return [
    ...(removed ? [phrase(line('-', removed), 'muted')] : []),
    ...(added ? [phrase(line('+', added), 'plain')] : []),
  ];
}

export function comparedFindingRows({ newFindings, resolvedFindings }: Changes): Row[] {
  const say = ({ severity, rule, message }: ComparedFinding) => `${severity} ${rule}: ${message}`;
  const lines = (findings: readonly ComparedFinding[], tone?: Tone) =>
    groupBy(findings, say).map(([item, ...repeats]) =>
      phrase(
        `${say(item)}${repeats.length > 0 ? ` ×${repeats.length + 1}` : ''}`,
        tone ?? SEVERITY_TONES[item.severity],
      ),
    );
  return [
    { label: 'New finding', lines: lines(newFindings) },
    { label: 'Resolved', lines: lines(resolvedFindings, 'muted') },
  ].filter((row) => row.lines.length > 0);
}

/** The shipped files and the installed packages, with at most about `most` names in a line. */
export function listRows({ files, installed }: Changes, most: number): Row[] {
  const lines = (lists: ListChanges | undefined) =>
    (['added', 'removed', 'changed'] as const).flatMap((fate) => {
      const names = lists?.[fate] ?? [];
      return names.length > 0 ? [phrase(`${names.length} ${fate}: ${someOf(names, most)}`)] : [];
    });
  return [
    { label: 'Files', lines: lines(files) },
    { label: 'Installed', lines: lines(installed) },
  ].filter((row) => row.lines.length > 0);
}

export const changeRows = (changes: Changes, manyServers: boolean, full: boolean): Row[] => [
  ...changeGroups(changes).map((group) => ({
    label: group.label,
    lines: group.items.flatMap((change) => [
      phrase(changeWords(change, group, manyServers).join(''), group.tone === 'good' ? 'plain' : group.tone),
      ...rewordingLines(change),
    ]),
  })),
  ...listRows(changes, full ? Infinity : 4),
  ...comparedFindingRows(changes),
];
