// What `approve` prints.
import { type ApproveResult, type LockChange, type Offer, type Report, render } from '@plugproof/api';
import { HOST_NAMES, plural, shellWord } from '@plugproof/api/internal';
import { painter } from './line-diff.ts';
import type { Terminal } from './terminal.ts';

const [RED, GREEN, YELLOW, BOLD] = [31, 32, 33, 1];

/** What changed, the gate's report, and what the server would be granted. */
export async function printReview(
  review: ApproveResult,
  verbose: boolean | undefined,
  terminal: Terminal,
): Promise<void> {
  const {
    changes,
    reports: [first, second],
  } = review;
  const { color, interactive, width } = terminal;
  const paint = painter(color);
  if (changes) {
    const title =
      changes.length > 0
        ? `Changes to ${review.name} since it was locked`
        : `${review.name} has not changed since it was locked`;
    terminal.out(`${[paint(BOLD, title), ...changes.flatMap((change) => changeLines(change, paint))].join('\n')}\n\n`);
  }
  const show = async (report: Report) =>
    terminal.out(await render(report, 'text', { color, verbose, width: interactive ? width : undefined }));
  const showsSecond = second && (verbose || addsNews(second, first));
  if (first && showsSecond) terminal.print(['First with no grants and made-up keys:', '']);
  if (first) await show(first);
  if (second && showsSecond) {
    terminal.print(['', 'Then as it would be served:', '']);
    await show(second);
  } else if (second) terminal.print(['That was with no grants. It was then started as it will be served, and passed.']);
  terminal.print([...(first ? [''] : []), ...grantLines(review), ...suggestionLines(review)]);
}

const addsNews = (second: Report, first?: Report): boolean =>
  second.verdict !== 'pass' ||
  first?.verdict !== 'pass' ||
  second.findings.some(
    ({ severity, rule }) => severity !== 'note' && !first.findings.some((each) => each.rule === rule),
  );

function changeLines({ what, field, before, after }: LockChange, paint: ReturnType<typeof painter>): string[] {
  const subject = field ? `${what}, ${field}` : what;
  const isShort = [before, after].every((text = '') => text.length < 40 && !text.includes('\n'));
  const [mark, code] = before === undefined ? ['+', GREEN] : after === undefined ? ['-', RED] : ['~', YELLOW];
  const values = [before, after].filter(Boolean).join(' → ');
  if (isShort) return [paint(code, `  ${mark} ${subject}${values && `: ${values}`}`)];
  const [old, next] = [before, after].map((text) => (text ? text.split('\n') : []));
  const only = (lines: readonly string[] = [], others: readonly string[] = []) =>
    lines.filter((line) => !others.includes(line));
  return [
    paint(code, `  ${mark} ${subject}`),
    ...only(old, next).map((line) => paint(RED, `      - ${line}`)),
    ...only(next, old).map((line) => paint(GREEN, `      + ${line}`)),
  ];
}

const row = (label: string, text: string) => `  ${label.padEnd(12)} ${text}`;

function grantLines({ name, server, runs, command, grants }: ApproveResult): string[] {
  if (!server) return [];
  const { code, remote, allowedTools, definitions } = server;
  const tools = new Set(definitions.tools.map((tool) => tool.name)).size;
  const packages = Object.keys(code?.packages ?? {}).length;
  const pinned = remote
    ? 'its definitions alone, since its code runs elsewhere'
    : code?.ecosystem === 'oci'
      ? 'the image, by its digest'
      : `${plural(packages, 'package')}, by digest`;
  return [
    `${name}  ${runs}`,
    ...(command ? [row('Starts', command.join(' '))] : []),
    row('Pinned', pinned),
    row('Tools', allowedTools === 'all' ? `all ${tools}` : allowedTools.join(', ')),
    row('Granted', grants.join(', ') || 'no network, secret or mount'),
  ];
}

function suggestionLines({ name, server, suggestions: { hosts, telemetry, variables } }: ApproveResult): string[] {
  const flags = [
    ...variables.map((each) => `--env ${each}`),
    ...(hosts.length > 0 ? [`--allow-host ${hosts.map(shellWord).join(',')}`] : []),
  ].join(' ');
  return [
    ...(server || (!flags && telemetry.length === 0) ? [] : [name]),
    ...(variables.length > 0 ? [row('Wanted', `${variables.join(', ')}, for which the gate made up a value`)] : []),
    ...(hosts.length > 0 ? [row('Tried', `to reach ${hosts.join(', ')}`)] : []),
    ...(telemetry.length > 0 ? [row('Telemetry', `to ${telemetry.join(', ')}, which stays blocked`)] : []),
    ...(flags ? [row('To grant', server ? `plugproof approve ${name} ${flags}` : `add ${flags}`)] : []),
  ];
}

export function outcomeLines(
  { name, lock, approved, server, verdict, notes, clients, written }: ApproveResult,
  { dryRun, accept }: { readonly dryRun?: string; readonly accept?: boolean },
): string[] {
  const remarks = notes.map((note) => row('Note', note));
  if (!approved) {
    const why = server
      ? (dryRun ?? 'you declined')
      : verdict === 'incomplete'
        ? 'it did not run as it would be served'
        : 'it did not pass';
    return [...remarks, '', `NOT APPROVED  ${why}; nothing was written`];
  }
  const entries = clients.map(
    ({ host, file }) =>
      `${HOST_NAMES[host]} ${written.includes(file) ? 'now runs it' : 'already runs it'} from ${file}`,
  );
  const next =
    clients.length > 0 ? entries : [`to give it to a host: plugproof approve ${name} --accept --client HOST`];
  return [...remarks, '', `${accept ? 'ACCEPTED' : 'APPROVED'}  ${[`${name} is in ${lock}`, ...next].join(' · ')}`];
}

export function offerLines({ name, host, file, runs, paths, obstacle }: Offer): string[] {
  const words = ['--installed', name, '--client', host, ...paths.flatMap((path) => ['--mount', path])];
  return [
    `${name}  ${HOST_NAMES[host]} · ${file}`,
    row('Runs', runs),
    obstacle ? row('Not offered', obstacle) : row('To lock it', `plugproof approve ${words.map(shellWord).join(' ')}`),
    '',
  ];
}
