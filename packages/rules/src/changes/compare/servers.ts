import type { Change, ScorecardRow, ServerReport } from '@plugproof/core';
import { compareBehaviour, idleLike } from './behaviour.ts';
import { comparePrompts, compareResources } from './listings.ts';
import { addedAndRemoved, type Compared, mergeCompared, type Paired, pairUp } from './pairs.ts';
import { compareRequests } from './requests.ts';
import { compareTools } from './tools.ts';
import { reworded } from './values.ts';

/** The first revision without a handshake. Clients from before it cannot talk to a server that has only later ones. */
const STATELESS = '2026-07-28';

const LISTS: readonly (readonly [string, string, (old: ServerReport, next: ServerReport) => Partial<Compared>])[] = [
  ['tools', 'tools/list', (old, next) => compareTools(old.tools, next.tools)],
  ['prompts', 'prompts/list', (old, next) => comparePrompts(old.prompts ?? [], next.prompts ?? [])],
  ['resources', 'resources/list', (old, next) => compareResources(old.resources ?? [], next.resources ?? [])],
  [
    'resource templates',
    'resources/templates/list',
    (old, next) => compareResources(old.resourceTemplates ?? [], next.resourceTemplates ?? []),
  ],
];

export function pairServers(before: readonly ServerReport[], after: readonly ServerReport[]): Paired<ServerReport> {
  const only = before.length === 1 && after.length === 1;
  return pairUp(
    before,
    after,
    ({ name, hosts }) => `${name} ${hosts}`,
    ({ name }) => name,
    () => (only ? '' : undefined),
  );
}

/** `sameFormat` says that both were read from the same kind of package, so that their servers' names mean the same. */
export function compareServers(
  before: readonly ServerReport[],
  after: readonly ServerReport[],
  sameFormat: boolean,
): Compared {
  const { both, removed, added } = pairServers(before, after);
  const missingFrom = (list: readonly ServerReport[]) => (server: ServerReport) =>
    !list.some(({ name }) => name === server.name);
  const unpaired = { both, removed: removed.filter(missingFrom(after)), added: added.filter(missingFrom(before)) };
  const renamed = both.flatMap(([{ name }, next]): Change[] =>
    sameFormat && name !== next.name
      ? [{ subject: 'server', name, kind: 'breaking', needs: 'major', detail: `renamed to ${next.name}` }]
      : [],
  );
  return mergeCompared([
    { items: addedAndRemoved('server', unpaired, (server) => server.name) },
    { items: renamed },
    ...[...both, ...unpaired.added.map((next) => [undefined, next] as const)].map(([old, next]) => {
      const { items, gaps } = old ? compareServer(old, next, sameFormat) : compareNewServer(next);
      return {
        items: items.map((item) => ({ ...item, server: next.name })),
        gaps: gaps.map((gap) =>
          after.some(({ name }) => name !== next.name) ? { ...gap, what: `${gap.what} of ${next.name}` } : gap,
        ),
      };
    }),
  ]);
}

/** A new server is compared with one that did nothing, so all its behaviour counts as new. */
function compareNewServer(next: ServerReport): Compared {
  const acts = next.behaviour ? compareBehaviour({ ...next, behaviour: idleLike(next.behaviour) }, next) : {};
  return mergeCompared([{ items: newEndpoint(undefined, next) }, acts]);
}

function compareServer(old: ServerReport, next: ServerReport, sameFormat: boolean): Compared {
  const launch = { items: sameFormat ? [...newEndpoint(old, next), ...compareCommands(old, next)] : [] };
  const unprobed = [old, next].filter((server) => server.outcome !== 'probed');
  if (unprobed.length > 0) {
    const side = unprobed.length > 1 ? 'either release' : unprobed[0] === old ? 'the old release' : 'the new release';
    const required = [old, next].some((server) => server.outcome !== 'not-started');
    const reason = `the server was not probed in ${side}${unprobed[0]?.reason ? ` (${unprobed[0].reason})` : ''}`;
    return { ...launch, gaps: [{ what: 'changes in tools and behaviour', reason, required: required || undefined }] };
  }
  const lists = LISTS.map(([what, method, compare]) =>
    [old, next].some((server) => !listedAll(server, method))
      ? { gaps: [{ what: `changes in ${what}`, reason: `${method} did not give the whole list`, required: true }] }
      : compare(old, next),
  );
  const text = reworded(old.instructions, next.instructions);
  const instructions: Change[] = text
    ? [{ subject: 'instructions', name: next.name, kind: 'wording', needs: 'patch', ...text }]
    : [];
  const behaviour =
    old.url && next.url && !next.sandbox ? [] : [compareBehaviour(old, next), compareRequests(old, next)];
  return mergeCompared([
    launch,
    ...lists,
    { items: [...instructions, ...compareImages(old, next), ...compareRevisions(old, next)] },
    ...behaviour,
  ]);
}

/** A list is whole if it passed, was not offered, or failed only for a fault in one of its entries. */
function listedAll({ scorecard = [] }: ServerReport, method: string): boolean {
  const rows = scorecard.filter(({ id }) => id === method);
  const isWhole = (row: ScorecardRow) =>
    row.status === 'pass' || ['not-offered', 'invalid-entry'].includes(row.code ?? storedCode(row, scorecard));
  return rows.length === 0 || rows.some(isWhole);
}

/** The first release stored rows without codes. The words that it wrote in those reports cannot change. */
function storedCode({ reason }: ScorecardRow, scorecard: readonly ScorecardRow[]): string {
  if (reason === 'not offered') return 'not-offered';
  const schemaFailed = scorecard.some(
    (row) => row.id === 'input-schema' && row.status === 'fail' && row.reason === reason,
  );
  return schemaFailed ? 'invalid-entry' : '';
}

function newEndpoint(old: ServerReport | undefined, next: ServerReport): Change[] {
  const hostOf = (url = '') => (URL.canParse(url) ? new URL(url).host : url);
  const name = hostOf(next.url);
  if (!name || name === hostOf(old?.url)) return [];
  return [{ subject: 'host', name, kind: 'added', needs: 'minor', risky: true, detail: 'the address of the server' }];
}

function compareCommands(old: ServerReport, next: ServerReport): Change[] {
  // A package's bin is its server's name, and a new name is a change of its own.
  const startOf = ({ name, command, url }: ServerReport) =>
    command?.slice(Number(command[0] === name)).join(' ') ?? url;
  const [was, is] = [startOf(old), startOf(next)];
  // One that could not be started, as when it is not built, has no command.
  const text = was !== undefined && is !== undefined && reworded(was, is);
  return text
    ? [{ subject: 'server', name: next.name, kind: 'changed', needs: 'none', detail: 'how it is started', ...text }]
    : [];
}

function compareImages(old: ServerReport, next: ServerReport): Change[] {
  const text = old.sandbox?.image && next.sandbox?.image && reworded(old.sandbox.image, next.sandbox.image);
  return text
    ? [{ subject: 'server', name: next.name, kind: 'changed', needs: 'none', detail: 'its image', ...text }]
    : [];
}

/** A handshake shows only the newest revision that both ends know, so an older one that is missing may still be spoken. */
function compareRevisions({ protocolVersions: old }: ServerReport, { protocolVersions: next }: ServerReport): Change[] {
  const dropped =
    next.length > 0 && next.every((revision) => revision >= STATELESS)
      ? old.filter((revision) => revision < STATELESS)
      : [];
  const newest = old.toSorted().at(-1) ?? '';
  const added = next.filter((revision) => revision > newest);
  return addedAndRemoved('protocol', { both: [], removed: dropped, added }, (revision) => revision).map((change) =>
    change.kind === 'added' ? { ...change, needs: 'patch' } : change,
  );
}
