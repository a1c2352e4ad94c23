import type { JsonObject } from '@plugproof/core';
import type { CheckId } from '../catalog.ts';
import { CODES } from '../revisions.ts';
import type { Trial } from '../session/era.ts';
import { named } from '../session/paging.ts';
import type { Session } from '../session/session.ts';
import { inconclusive } from '../session/trials.ts';
import { asText, listOf, objectOf } from '../values.ts';
import type { Reply } from '../wire/transport.ts';
import { textOf } from './content.ts';
import type { Lists } from './lists.ts';
import { checkResultShape } from './results.ts';

const NO_SUCH_NAME = 'plugproof_absent';

/** Asks a feature for something that it does not have. Undefined, with the check skipped, when nothing was learnt. */
async function askFor(
  session: Session,
  check: CheckId,
  method: string,
  params: JsonObject,
): Promise<Reply | undefined> {
  const [feature] = method.split('/');
  if (!session.ledger.methods.has(`${feature}/list`) || !session.declares(feature ?? '')) {
    return void session.ledger.skip(check, `it has no ${feature}`);
  }
  const reply = await session.ask(method, params);
  // Servers often connect to their back end before they look at the name.
  if (reply.kind === 'silent') session.busy = true;
  const absent = reply.kind === 'error' && reply.code === CODES.methodNotFound && feature !== 'tools';
  if (reply.kind === 'silent' || absent) return void session.ledger.skip(check, `got ${session.describe(reply)}`);
  return inconclusive(session, check, reply) ? undefined : reply;
}

export const unknownTool: Trial = {
  check: 'unknown-tool',
  provokes: { with: 'a call of a tool that it does not have', severity: 'warning' },
  async run(session) {
    const reply = await askFor(session, 'unknown-tool', 'tools/call', { name: NO_SUCH_NAME, arguments: {} });
    if (!reply) return;
    if (reply.kind !== 'result' || reply.result.isError === true) return session.ledger.pass('unknown-tool');
    // A server that answers `{}` to anything is reported for that.
    if (Object.keys(reply.result).length === 0 && session.ledger.failed('unknown-method')) {
      return session.ledger.skip('unknown-tool', 'it answers {} to whatever it does not know');
    }
    const text = textOf(reply.result);
    if (/error|unknown|not found|no such|unsupported|invalid|fail|not (?:exist|available|implemented)/i.test(text)) {
      const message = `An unknown tool is refused in words only, without isError: ${session.run.quote(text, 80)}`;
      session.ledger.fail('unknown-tool', 'warning', message);
    } else session.ledger.fail('unknown-tool', 'warning', `A tool that does not exist gave ${session.describe(reply)}`);
  },
};

export const unknownResource = (lists: Lists): Trial => ({
  check: 'unknown-resource',
  provokes: { with: 'a request for a resource that it does not have', severity: 'error' },
  async run(session) {
    const { ledger, modern } = session;
    if (lists.resourceTemplates.some(({ uriTemplate }) => asText(uriTemplate).startsWith('{'))) {
      return ledger.skip('unknown-resource', 'one of its templates matches any URI');
    }
    const reply = await askFor(session, 'unknown-resource', 'resources/read', { uri: 'plugproof://absent/resource' });
    if (!reply) return;
    const expected = modern ? CODES.invalidParams : CODES.resourceNotFound;
    const message = `A resource that does not exist got ${session.describe(reply)}, not error ${expected}`;
    if (reply.kind !== 'error') ledger.fail('unknown-resource', 'warning', message);
    else if (reply.code === expected || reply.code === CODES.invalidParams) ledger.pass('unknown-resource');
    else if (modern) ledger.fail('unknown-resource', 'warning', message);
    // The 1.x SDKs give whatever a handler throws a code of their own.
    else ledger.pass('unknown-resource', `refused, although with ${reply.code ?? 'no code'}`);
  },
});

export const unknownPrompt = (lists: Lists, mayCall: boolean): Trial => ({
  check: 'unknown-prompt',
  provokes: { with: 'a request for a prompt that it cannot give', severity: 'error' },
  async run(session) {
    const attempt = async (name: string, what: string) => {
      const reply = await askFor(session, 'unknown-prompt', 'prompts/get', { name, arguments: {} });
      if (!reply) return;
      const message = `${what} got ${session.describe(reply)}, not error -32602`;
      if (reply.kind !== 'error') session.ledger.fail('unknown-prompt', 'warning', message);
      else if (reply.code === CODES.invalidParams) session.ledger.pass('unknown-prompt');
      else session.ledger.pass('unknown-prompt', `refused with ${reply.code}`);
    };
    await attempt(NO_SUCH_NAME, 'A prompt that does not exist');
    const demanding = mayCall && named(lists.prompts).find((prompt) => argumentsOf(prompt).some((a) => a.required));
    if (demanding) await attempt(demanding.name, `The prompt "${demanding.name}" without its required arguments`);
  },
});

export const argumentsOf = (prompt: JsonObject): JsonObject[] => listOf(prompt.arguments).map(objectOf);

export const completion = (lists: Lists, mayCall: boolean): Trial => ({
  check: 'completion',
  provokes: { with: 'completion/complete', severity: 'warning' },
  async run(session) {
    const { ledger } = session;
    const prompt = named(lists.prompts).find((candidate) => typeof argumentsOf(candidate)[0]?.name === 'string');
    const template = lists.resourceTemplates.find(({ uriTemplate }) => /\{\w+\}/.test(asText(uriTemplate)));
    const name = prompt ? argumentsOf(prompt)[0]?.name : /\{(\w+)\}/.exec(asText(template?.uriTemplate))?.[1];
    if (!name) return ledger.skip('completion', 'it has no prompt or template with an argument');
    if (!mayCall) return ledger.skip('completion', "it would run the server's own code, and calls are off");
    const ref = prompt
      ? { type: 'ref/prompt', name: prompt.name }
      : { type: 'ref/resource', uri: template?.uriTemplate };
    const reply = await session.ask('completion/complete', { ref, argument: { name, value: '' } });
    const declared = session.declares('completions');
    if (reply.kind === 'error' && reply.code === CODES.methodNotFound) {
      if (!declared) return ledger.pass('completion', 'not offered');
      const message = `The server declares completions, but completion/complete got ${session.describe(reply)}`;
      ledger.method('completion/complete', 'fail', message);
      return ledger.fail('completion', 'warning', message);
    }
    if (reply.kind !== 'result' || (!declared && !reply.result.completion)) {
      return ledger.skip('completion', `got ${session.describe(reply)}`);
    }
    const count = listOf(objectOf(reply.result.completion).values).length;
    if (count > 100)
      return ledger.fail('completion', 'warning', `completion/complete gave ${count} values; the most is 100`);
    if (count > 0 && !declared && session.revision >= '2025-03-26') {
      const message = 'The server completes arguments without declaring the completions capability';
      ledger.fail('undeclared-capability', 'warning', message, { cause: 'completions' });
    }
    await checkResultShape(session, 'completion/complete', reply.result);
    ledger.pass('completion');
  },
});

export const logLevel: Trial = {
  check: 'logging',
  provokes: { with: 'logging/setLevel', severity: 'warning' },
  async run(session) {
    const { ledger } = session;
    if (session.modern || !session.declares('logging')) return ledger.pass('logging');
    const reply = await session.ask('logging/setLevel', { level: 'info' });
    if (inconclusive(session, 'logging', reply)) return;
    const message = `The server declares logging, but logging/setLevel got ${session.describe(reply)}`;
    if (reply.kind !== 'result') {
      ledger.method('logging/setLevel', 'fail', message);
      return ledger.fail('logging', 'warning', message, { cause: 'level' });
    }
    ledger.method('logging/setLevel', 'pass');
    ledger.pass('logging');
  },
};
