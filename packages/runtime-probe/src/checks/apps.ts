import { type JsonObject, valueAt } from '@plugproof/core';
import { Interruption, rateLimit } from '../run.ts';
import { named } from '../session/paging.ts';
import type { Session } from '../session/session.ts';
import { inconclusive } from '../session/trials.ts';
import { listOf } from '../values.ts';
import { BUDGETS, isAppUri } from './call-plan.ts';
import { type Lists, NO_BACK_END } from './lists.ts';
import { auditedCall } from './one-call.ts';
import { checkResultShape } from './results.ts';

const CHECK = 'app-resource';
const MAX_READS = 50;

/** Where a tool names its page: in MCP Apps, in that extension's draft, and in ChatGPT's apps. */
const POINTERS = ['/_meta/ui/resourceUri', '/_meta/ui~1resourceUri', '/_meta/openai~1outputTemplate'];

const pagesOf = (tool: JsonObject) => POINTERS.map((pointer) => valueAt(tool, pointer)).filter(isAppUri);

/** Reads the `ui://` resources that tools name, as a host does to show their results. They need not be listed. */
export async function checkApps(session: Session, { tools }: Lists, mayCall: boolean): Promise<void> {
  const { ledger } = session;
  const pages = new Map(named(tools).flatMap((tool) => pagesOf(tool).map((uri) => [uri, tool.name] as const)));
  if (pages.size === 0) return ledger.skip(CHECK, 'no tool names a ui:// resource');
  if (!mayCall) return ledger.skip(CHECK, "it would run the server's own code, and calls are off");
  for (const [uri, tool] of [...pages].slice(0, MAX_READS)) {
    if (!(await session.isFree())) return;
    const limited = await readPage(session, uri, tool).catch(rateLimit);
    if (limited instanceof Interruption) return ledger.skip(CHECK, limited);
  }
}

async function readPage(session: Session, uri: string, tool: string): Promise<void> {
  const { ledger, run } = session;
  const timeoutMs = run.allowing(BUDGETS['read-only'].each);
  const reply = await auditedCall(session, { kind: 'resource', name: uri }, { uri }, timeoutMs);
  if (inconclusive(session, CHECK, reply)) return;
  if (reply.kind === 'silent' || (reply.kind === 'error' && NO_BACK_END.test(reply.message.replace(uri, ''))))
    return ledger.skip(CHECK, `got ${session.describe(reply)}`);
  if (reply.kind === 'result' && listOf(reply.result.contents).length > 0) {
    await checkResultShape(session, 'resources/read', reply.result, `the resource "${run.quote(uri)}"`);
    return ledger.pass(CHECK);
  }
  const message = `The tool "${run.quote(tool)}" is shown with ${run.quote(uri)}, but reading that got ${session.describe(reply)}`;
  ledger.fail(CHECK, 'error', message, { subject: tool });
}
