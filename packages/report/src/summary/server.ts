import type { Behaviour, CallRecord, ScorecardRow, ServerReport, Tool } from '@plugproof/core';
import { plural, shellWord } from '@plugproof/core/internal';
import { behaviourLines } from './behaviour.ts';
import { sandboxLines } from './sandbox.ts';
import { CHECK_TONES, type Phrase, phrase, type Row } from './tone.ts';
import { groupBy, hostName, joined, someOf, thousands } from './words.ts';

/** True also for a server that never started here, and for a remote one. */
export const isConfined = ({ sandbox }: ServerReport): boolean => !sandbox || sandbox.verified;

/** One entry for a server that several hosts start differently, when it fared the same with each. */
export const foldServers = (servers: readonly ServerReport[]): ServerReport[] =>
  groupBy(servers, (server) => JSON.stringify({ ...server, hosts: undefined, command: undefined })).map((group) => ({
    ...group[0],
    hosts: group[0].hosts && group.flatMap((server) => server.hosts ?? []),
  }));

export const hasManyServers = (servers: readonly ServerReport[]): boolean =>
  servers.some(({ name }) => name !== servers[0]?.name);

export const serverTitle = ({ name, hosts }: ServerReport, siblings: readonly ServerReport[]): string =>
  hosts && siblings.filter((other) => other.name === name).length > 1
    ? `${name} (${hosts.map(hostName).join(', ')})`
    : name;

export function outcomePhrase(server: ServerReport): Phrase {
  if (server.outcome === 'failed')
    return phrase(joined([server.failureWaived ? 'failed, which is waived' : 'failed', server.reason], ': '), 'bad');
  if (server.outcome === 'not-started')
    return phrase(joined(['not started', server.reason], ': '), server.refused ? 'bad' : 'muted');
  const resources = (server.resources?.length ?? 0) + (server.resourceTemplates?.length ?? 0);
  const prompts = server.prompts?.length;
  const offers = [
    plural(server.tools.length, 'tool'),
    prompts && plural(prompts, 'prompt'),
    resources && plural(resources, 'resource'),
  ];
  return phrase(`probed · ${joined(offers, ', ')}`);
}

function confinementLines({ sandbox, mounts, url, outcome }: ServerReport, verbose: boolean): Phrase[] {
  if (sandbox) return sandboxLines(sandbox, mounts, verbose);
  return url && outcome !== 'not-started' ? [phrase(`not used: remote server at ${url}`, 'muted')] : [];
}

function assumedLines({ assumed }: ServerReport): Phrase[] {
  if (!assumed) return [];
  const { env, args, from, flags, node } = assumed;
  const what = [
    args.length > 0 && `the ${args.length > 1 ? 'arguments' : 'argument'} ${args.map(shellWord).join(' ')}`,
    env.length > 0 && `made-up ${env.join(', ')}`,
    node && `Node ${node}`,
  ];
  return [
    phrase(joined([joined(what, ' and '), `from ${from}`], ', ')),
    ...(flags.length > 0 ? [phrase(`to repeat: ${flags.map(shellWord).join(' ')}`, 'muted')] : []),
  ];
}

/** A check of another revision or transport is no gap, and only the JSON lists it. */
export const scorecardOf = ({ scorecard = [] }: ServerReport): ScorecardRow[] =>
  scorecard.filter(({ applies }) => applies !== false);

export const checksOf = (server: ServerReport): (ScorecardRow | CallRecord)[] => [
  ...scorecardOf(server),
  ...(server.calls ?? []),
];

/** `41 passed, 1 failed, 3 not checked`. */
export function tally(rows: readonly (ScorecardRow | CallRecord)[]): string {
  const count = (status: string) => rows.filter((row) => row.status === status).length;
  const [passed, failed, skipped] = [count('pass'), count('fail'), count('not-checked')];
  return joined(
    [passed && `${passed} passed`, failed && `${failed} failed`, skipped && `${skipped} not checked`],
    ', ',
  );
}

export const checkName = (row: ScorecardRow | CallRecord): string =>
  'id' in row ? joined([row.id, row.revision && `(${row.revision})`], ' ') : `${row.kind} ${row.name}`;

export const checkStatus = ({ status }: ScorecardRow | CallRecord): Phrase =>
  phrase(status.replace('-', ' '), CHECK_TONES[status]);

/** A scorecard row or a call, with its reason. */
export function checkPhrase(row: ScorecardRow | CallRecord): Phrase {
  const { text, tone } = checkStatus(row);
  return phrase(joined([`${text.padEnd(11)}  ${checkName(row)}`, row.reason], ': '), tone);
}

export const byCost = (server: ServerReport): ServerReport['tools'] =>
  server.tools.toSorted((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0));

function contextLines(server: ServerReport): Phrase[] {
  if (!server.tokens || server.tools.length === 0) return [];
  const heaviest = byCost(server)
    .slice(0, 3)
    .flatMap(({ name, tokens }) => (tokens ? [`${name} ${thousands(tokens)}`] : []));
  // Long names give way, so that the line stays a line.
  while (heaviest.length > 1 && heaviest.join(', ').length > 52) heaviest.pop();
  const total = `about ${thousands(server.tokens)} tokens`;
  return [
    phrase(joined([total, server.tools.length > 1 && heaviest.length > 0 && `heaviest: ${heaviest.join(', ')}`])),
  ];
}

/** A tool that was never called may do anything, so a quiet record is worth only as much as this. */
function coverageLines({ tools, toolsCalled }: ServerReport): Phrase[] {
  if (toolsCalled === undefined || tools.length === 0) return [];
  return [phrase(`covers ${toolsCalled} of ${plural(tools.length, 'tool')}`, toolsCalled === 0 ? 'warn' : 'muted')];
}

function changedToolLines({ changedTools = [] }: ServerReport): Phrase[] {
  const names = someOf(
    changedTools.map(({ name }) => name),
    4,
  );
  return names ? [phrase(`new or different after the calls: ${names}`, 'warn')] : [];
}

/** How it was started, and what it offers. */
export function settingRows(server: ServerReport, full: boolean): Row[] {
  const { calls = [] } = server;
  const scorecard = scorecardOf(server);
  const protocol = joined([
    someOf(server.protocolVersions, 4),
    server.transport !== 'stdio' && server.outcome === 'probed' && server.transport,
    scorecard.length > 0 && `checks: ${tally(scorecard)}`,
  ]);
  return [
    { label: 'Command', lines: full && server.command ? [phrase(server.command.join(' '))] : [] },
    { label: 'Assumed', lines: assumedLines(server) },
    { label: 'Sandbox', lines: confinementLines(server, full) },
    { label: 'Protocol', lines: protocol ? [phrase(protocol)] : [] },
    { label: 'Calls', lines: calls.length > 0 ? [phrase(tally(calls))] : [] },
    { label: 'Tools', lines: changedToolLines(server) },
    { label: 'Context', lines: contextLines(server) },
  ].filter((row) => row.lines.length > 0);
}

/** `tell` puts the record into lines. */
export function didRows(server: ServerReport, tell: (behaviour: Behaviour) => Phrase[]): Row[] {
  const { behaviour, outcome } = server;
  const unobserved = outcome === 'not-started' ? [] : [phrase('not observed', 'muted')];
  const lines = behaviour ? [...tell(behaviour), ...coverageLines(server)] : unobserved;
  return lines.length > 0 ? [{ label: 'What it did', lines }] : [];
}

/** The summary of one server. `full` adds the receipt's details and leaves out no observed event. */
export const serverRows = (server: ServerReport, full: boolean): Row[] => [
  ...settingRows(server, full),
  ...didRows(server, (behaviour) => behaviourLines(behaviour, full ? Infinity : 4)),
];

/** What a tool says of itself. Nothing has confirmed it. */
export function toolHint({ annotations }: Tool): Phrase | undefined {
  if (annotations?.readOnlyHint === true) return phrase('read-only', 'good');
  return annotations?.destructiveHint === true ? phrase('destructive', 'warn') : undefined;
}
