import { isObject, type Tool } from '@plugproof/core';
import type { Trial } from '../session/era.ts';
import { named } from '../session/paging.ts';
import { asText, listOf, objectOf } from '../values.ts';
import { BUDGETS, isReadOnly } from './call-plan.ts';
import type { CallRecords } from './calls.ts';
import type { Lists } from './lists.ts';
import { auditedCall, succeeded } from './one-call.ts';

/** Calls a tool that worked once more, this time without the arguments that it requires. */
export const missingArguments = (lists: Lists, records: CallRecords): Trial => ({
  check: 'argument-validation',
  provokes: { with: 'a call without its required arguments', severity: 'error' },
  async run(session) {
    const { ledger, run } = session;
    const worked = ({ name }: Tool) => records.some((r) => r.kind === 'tool' && r.name === name && r.status === 'pass');
    const candidates = named(lists.tools).filter((tool) => worked(tool) && demands(tool));
    const tool = candidates.find(isReadOnly) ?? (run.options.calls === 'all' ? candidates[0] : undefined);
    if (!tool) return ledger.skip('argument-validation', 'no read-only tool with a required argument was called');
    const { name } = tool;
    const timeoutMs = run.allowing(BUDGETS['read-only'].each);
    const reply = await auditedCall(session, { kind: 'tool', name, tool }, { name, arguments: {} }, timeoutMs);
    if (reply.kind === 'silent') ledger.skip('argument-validation', 'the call took too long');
    else if (!succeeded(reply)) ledger.pass('argument-validation');
    else {
      const message = `The tool "${run.quote(name)}" reports success without the arguments that its schema requires`;
      ledger.fail('argument-validation', 'warning', message, { subject: name });
    }
  },
});

/** Schema generators list a property with a default as required, although it may be left out. */
function demands({ inputSchema }: Tool): boolean {
  const { required, properties } = objectOf(inputSchema);
  return listOf(required).some((name) => {
    const property = objectOf(properties)[asText(name)];
    return isObject(property) && property.type !== undefined && !('default' in property);
  });
}
