// What `approve` prints.
import { type ApproveResult, EXIT_CODES, type Offer, type Report, render } from '@plugproof/api';
import { HOST_NAMES, plural, shellWord } from '@plugproof/api/internal';
import { printChanges } from './lock-changes.ts';
import type { Terminal } from './terminal.ts';

export interface Style {
  readonly verbose?: boolean;
  readonly dryRun?: boolean;
  /** Whether to ask even if nothing has changed, since the user has not typed what is granted. */
  readonly asksAlways?: boolean;
}

/** An `onReview` that prints each review, less what a preview has shown, and at a terminal asks about what is new. */
export function reviewer({ verbose, dryRun, asksAlways }: Style, terminal: Terminal) {
  let preview: ApproveResult | undefined;
  return async (review: ApproveResult): Promise<boolean> => {
    const { name, server, isPreview } = review;
    const shown = new Set(preview?.changes?.map((change) => JSON.stringify(change)));
    const changes = review.changes?.filter((change) => !shown.has(JSON.stringify(change)));
    if (changes && (changes.length > 0 || !preview)) printChanges(titleOf(review, preview), changes, terminal);
    await printReports(review, preview !== undefined, verbose, terminal);
    const summary = preview ? [] : [...grantLines(review), ...suggestionLines(review)];
    if (summary.length > 0) terminal.print([...(review.reports.length > 0 ? [''] : []), ...summary]);
    // What was typed is consent. A question is for what the user could not know when typing it.
    const isNews = Boolean(changes?.length) || (asksAlways && !preview);
    if (isPreview) preview = review;
    if (!server || dryRun || !isNews) return true;
    return (
      (await terminal.confirm(
        isPreview ? `Start ${name} with those grants, and approve it if it passes?` : `Approve ${name} like this?`,
      )) ?? true
    );
  };
}

function titleOf({ name, changes }: ApproveResult, preview: ApproveResult | undefined): string {
  if (preview) return 'With its grants, these differ too';
  return changes?.length ? `Changes to ${name} since it was locked` : `${name} has not changed since it was locked`;
}

async function printReports(
  { reports: [first, second] }: ApproveResult,
  firstWasShown: boolean,
  verbose: boolean | undefined,
  terminal: Terminal,
): Promise<void> {
  const { color, interactive, width } = terminal;
  const show = async (report: Report) =>
    terminal.out(await render(report, 'text', { color, verbose, width: interactive ? width : undefined }));
  const showsSecond = second && (verbose || addsNews(second, first));
  if (first && !firstWasShown) {
    if (showsSecond) terminal.print(['First with no grants and made-up keys:', '']);
    await show(first);
  }
  if (showsSecond) {
    terminal.print(['', 'Then as it would be served:', '']);
    await show(second);
  } else if (second)
    terminal.print([
      firstWasShown
        ? row('Gate', 'passed with its grants too')
        : 'It was then started as it will be served, and passed too.',
    ]);
}

/** The command that approves a server again, with more flags. */
const again = ({ name, lock }: ApproveResult, flags: string): string =>
  `plugproof approve ${name} ${flags}${lock === 'plugproof.lock' ? '' : ` --lock ${shellWord(lock)}`}`;

const addsNews = (second: Report, first?: Report): boolean =>
  second.verdict !== 'pass' ||
  first?.verdict !== 'pass' ||
  second.findings.some(
    ({ severity, rule }) => severity !== 'note' && !first.findings.some((each) => each.rule === rule),
  );

const row = (label: string, text: string) => `  ${label.padEnd(12)} ${text}`;

function grantLines({ name, server, runs, command, grants }: ApproveResult): string[] {
  if (!server) return [];
  const { code, remote, allowedTools, definitions } = server;
  const tools = allowedTools === 'all' ? [...new Set(definitions.tools.map((tool) => tool.name))] : allowedTools;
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
    row('Tools', allowedTools === 'all' && tools.length > 1 ? `all ${tools.length}` : tools.join(', ') || 'none'),
    row('Granted', grants.join(', ') || 'no network, secret or mount'),
  ];
}

function suggestionLines(review: ApproveResult): string[] {
  const { name, server, changes, isPreview } = review;
  const { hosts, telemetry, variables, mounts } = review.suggestions;
  const flags = [
    ...variables.map((each) => `--env ${each}`),
    ...mounts.map((each) => `--mount ${shellWord(each)}`),
    ...(hosts.length > 0 ? [`--allow-host ${hosts.map(shellWord).join(',')}`] : []),
  ].join(' ');
  return [
    ...(server || (!flags && telemetry.length === 0) ? [] : [name]),
    ...(variables.length > 0 ? [row('Wanted', `${variables.join(', ')}, for which the gate made up a value`)] : []),
    ...(mounts.length > 0
      ? [row('Lacks', mounts.map((mount) => mount.replace(/^(.*):rw$/, 'write access to $1')).join(', '))]
      : []),
    ...(hosts.length > 0 ? [row('Tried', `to reach ${hosts.join(', ')}`)] : []),
    ...(telemetry.length > 0 ? [row('Telemetry', `to ${telemetry.join(', ')}, which stays blocked`)] : []),
    ...(flags ? [row('To grant', server && (changes || !isPreview) ? again(review, flags) : `add ${flags}`)] : []),
  ];
}

export function outcomeLines(
  result: ApproveResult,
  { dryRun, accept }: { readonly dryRun?: string; readonly accept?: boolean },
): string[] {
  const { name, lock, approved, server, verdict, notes, clients, written, isPreview } = result;
  const remarks = notes.map((note) => row('Note', note));
  if (!approved) {
    const why = server
      ? (dryRun ?? 'you declined')
      : verdict === 'incomplete'
        ? 'it did not run as it would be served'
        : 'it did not pass';
    return [...remarks, '', `NOT APPROVED  ${why}; ${isPreview ? 'it got no grant, and ' : ''}nothing was written`];
  }
  const entries = clients.map(
    ({ host, file }) =>
      `${HOST_NAMES[host]} ${written.includes(file) ? 'has its entry' : 'had its entry already'} in ${file}`,
  );
  const next = clients.length > 0 ? entries : [`to give it to a host: ${again(result, '--accept --client HOST')}`];
  return [...remarks, '', `${accept ? 'ACCEPTED' : 'APPROVED'}  ${[`${name} is in ${lock}`, ...next].join(' · ')}`];
}

/** To decline is to refuse. */
export const exitCodeOf = ({ server, approved, verdict }: ApproveResult, dryRun?: boolean): number =>
  EXIT_CODES[server && !approved && !dryRun ? 'refused' : verdict];

export function offerLines({ name, host, file, runs, mounts, obstacle }: Offer): string[] {
  const words = ['--installed', name, '--client', host, ...mounts.flatMap((mount) => ['--mount', mount])];
  return [
    `${name}  ${HOST_NAMES[host]} · ${file}`,
    ...(runs ? [row('Runs', runs)] : []),
    obstacle ? row('Not offered', obstacle) : row('To lock it', `plugproof approve ${words.map(shellWord).join(' ')}`),
    '',
  ];
}
