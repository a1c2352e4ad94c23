import type { JsonObject } from '@plugproof/core';
import { CODES } from '../revisions.ts';
import { Interruption, interruption } from '../run.ts';
import type { Trial } from '../session/era.ts';
import { LIST_METHODS, type ListName, type Paged, readPages } from '../session/paging.ts';
import { FEATURES, type Session } from '../session/session.ts';
import { inconclusive } from '../session/trials.ts';
import { listOf } from '../values.ts';
import type { Reply } from '../wire/transport.ts';
import { checkResultShape } from './results.ts';

export type Lists = Record<ListName, readonly JsonObject[]>;

const featureOf = (name: ListName) => (name === 'resourceTemplates' ? 'resources' : name);
const LIST_NAMES = Object.keys(LIST_METHODS) as ListName[];
const LIST_WAIT_MS = 10_000;
export const NO_BACK_END =
  /\bENOTFOUND|EAI_AGAIN|ECONN|ENETUNREACH|fetch failed|failed to fetch|connect|network|name resolution|unauthori[sz]ed|credential|api.?key/i;

/** Fills `lists` with whatever the server declares, so that what came before an interruption is kept. */
export async function readDeclared(session: Session, lists: Lists): Promise<void> {
  const { ledger } = session;
  const declared = LIST_NAMES.filter((name) => session.declares(featureOf(name)));
  const outcomes = await Promise.all(declared.map((name) => readOne(session, name).catch(interruption)));
  const read = new Map<ListName, Paged>();
  for (const [index, name] of declared.entries()) {
    const paged = outcomes[index];
    if (paged instanceof Interruption && paged.kind === 'rate-limited') {
      ledger.method(LIST_METHODS[name], 'not-checked', paged.message, 'rate-limited');
      ledger.skip('endless-paging', paged);
    }
    if (!paged || paged instanceof Interruption) continue;
    read.set(name, paged);
    lists[name] = paged.items;
    await checkPages(session, name, paged);
  }
  const end = outcomes.find((outcome) => outcome instanceof Interruption && outcome.kind !== 'rate-limited');
  if (end) throw end;
  for (const [name, { refused }] of read) if (refused) checkListRefusal(session, name, refused, read);
  ledger.skip('capability-not-served', 'it declares no tools, prompts or resources');
  ledger.skip('endless-paging', 'it lists nothing');
}

/** Only the tools are waited for until the time-out. Templates are optional, and often never answered for. */
async function readOne(session: Session, name: ListName): Promise<Paged> {
  if (name === 'tools') return readPages(session, name);
  const pending = session.request(LIST_METHODS[name], undefined, { timeoutMs: session.longestWaitMs });
  const waitMs = name === 'resourceTemplates' ? undefined : session.run.allowing(LIST_WAIT_MS);
  return readPages(session, name, await session.patiently(pending, waitMs));
}

async function checkPages(session: Session, name: ListName, { pages, unfinished }: Paged): Promise<void> {
  const { ledger } = session;
  const method = LIST_METHODS[name];
  if (pages.length === 0) return;
  // A server that answers `{}` to whatever it does not know is reported for that.
  if (name === 'resourceTemplates' && Object.keys(pages[0] ?? {}).length === 0) return;
  ledger.pass('capability-not-served');
  for (const page of pages) await checkResultShape(session, method, page);
  if (featureOf(name) === 'resources') ledger.pass('resource-shape');
  if (unfinished) {
    ledger.fail('endless-paging', 'error', `${method} ${unfinished}`, { subject: method });
    ledger.method(method, 'fail', unfinished);
  } else ledger.pass('endless-paging');
  if (session.modern && new Set(pages.map((page) => page.cacheScope)).size > 1) {
    ledger.fail('cache-hints', 'error', `The pages of ${method} differ in cacheScope`, { subject: method });
  }
}

function checkListRefusal(session: Session, name: ListName, reply: Reply, read: ReadonlyMap<ListName, Paged>): void {
  const { ledger } = session;
  const method = LIST_METHODS[name];
  const got = `got ${session.describe(reply)}`;
  if (reply.kind === 'error' && (reply.status === 401 || reply.status === 403)) {
    throw new Interruption('unauthorized', `${method} ${got}`);
  }
  const absent = reply.kind === 'error' && reply.code === CODES.methodNotFound;
  // A list that is built from a database or an API fails without network or credentials, through no fault of its own.
  const cutOff =
    !absent && (session.run.options.madeUpValues || (reply.kind === 'error' && NO_BACK_END.test(reply.message)));
  const blocked = inconclusive(session, 'capability-not-served', reply);
  if (blocked && name === 'tools' && reply.kind === 'error') throw new Interruption('unreachable', `${method} ${got}`);
  if (blocked || name === 'resourceTemplates' || cutOff) {
    ledger.method(method, 'not-checked', got, 'error-reply');
    ledger.skip('capability-not-served', `${method} ${got}`);
    return;
  }
  ledger.method(method, 'fail', got);
  // Hosts go on after a refusal, if there is anything else to use. Claude Code offers no tool until it has the prompts.
  const servesMore = [...read.values()].some(({ items }) => items.length > 0);
  const mild = name !== 'tools' && (reply.kind === 'silent' ? name === 'resources' : servesMore || !absent);
  const message = `The server declares ${name}, but ${method} ${got}`;
  ledger.fail('capability-not-served', mild ? 'warning' : 'error', message, { subject: method, cause: name });
}

/** Asks for the lists that the server does not declare. What it serves all the same goes into `lists`. */
export const undeclaredLists = (lists: Lists): Trial => ({
  check: 'undeclared-capability',
  provokes: { with: 'a request for a list that it does not declare', severity: 'warning' },
  async run(session) {
    const { ledger } = session;
    const look = async (name: (typeof FEATURES)[number]) => {
      const reply = await session.ask(LIST_METHODS[name]);
      if (reply.kind !== 'result' || listOf(reply.result[name]).length === 0) return;
      const paged = await readPages(session, name, reply);
      lists[name] = paged.items;
      await checkPages(session, name, paged);
      const message = `The server serves ${name} without declaring the capability, so clients do not ask for them`;
      ledger.fail('undeclared-capability', 'error', message, { subject: LIST_METHODS[name] });
    };
    await Promise.all(FEATURES.filter((name) => !session.declares(name)).map(look));
    ledger.pass('undeclared-capability');
  },
});

export const invalidCursor: Trial = {
  check: 'invalid-cursor',
  provokes: { with: 'an invalid cursor', severity: 'warning' },
  async run(session) {
    const { ledger } = session;
    const feature = FEATURES.find((name) => ledger.methods.get(LIST_METHODS[name])?.status === 'pass');
    if (!feature) return ledger.skip('invalid-cursor', 'it has no working list');
    const reply = await session.ask(LIST_METHODS[feature], { cursor: 'plugproof-no-such-cursor' });
    if (inconclusive(session, 'invalid-cursor', reply)) return;
    if (reply.kind === 'result') ledger.pass('invalid-cursor', 'ignored, as by the official SDKs');
    else if (reply.kind === 'error' && reply.code === CODES.invalidParams) ledger.pass('invalid-cursor');
    else ledger.fail('invalid-cursor', 'note', `An invalid cursor got ${session.describe(reply)}, not error -32602`);
  },
};

export const stableTools = (lists: Lists): Trial => ({
  check: 'unstable-list',
  async run(session, { toolsElsewhere }) {
    const { ledger } = session;
    if (ledger.methods.get('tools/list')?.status !== 'pass')
      return ledger.skip('unstable-list', 'it has no working tool list');
    const names = (tools: readonly (JsonObject | null)[]) => JSON.stringify(tools.map((tool) => tool?.name));
    const other = toolsElsewhere?.kind === 'result' ? toolsElsewhere.result.tools : undefined;
    const again = await readPages(session, 'tools');
    if (again.refused) ledger.skip('unstable-list', `got ${session.describe(again.refused)}`);
    else if (names(again.items) !== names(lists.tools)) {
      ledger.fail('unstable-list', 'warning', 'Two tools/list requests gave different tools, or a different order');
    } else if (Array.isArray(other) && names(other) !== names(lists.tools.slice(0, other.length))) {
      ledger.fail('unstable-list', 'warning', 'Two processes gave different tools, or a different order');
    } else ledger.pass('unstable-list');
  },
});
