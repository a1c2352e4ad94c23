import { redactDeep } from '@plugproof/core';
import { NEWEST_LEGACY } from './revisions.ts';
import { makeArguments } from './schema/arguments.ts';
import { loadValidators } from './schema/errors.ts';
import { fits } from './schema/instance.ts';
import type { ProbeOptions } from './types.ts';

/** Loads and compiles the code that judges a typical server, in the time that the server takes to start. */
export async function warmUp({ calls = 'none' }: ProbeOptions): Promise<void> {
  const schema = { type: 'object', properties: { a: { type: 'array', items: { type: 'string' } } }, required: ['a'] };
  const tool = { name: 'a', description: 'A tool that takes a list of words.', inputSchema: schema, annotations: {} };
  const { results, draft07, draft2020 } = await loadValidators();
  results[`${NEWEST_LEGACY} initialize`]?.({ capabilities: { tools: {} }, serverInfo: {} });
  results[`${NEWEST_LEGACY} tools/list`]?.({ tools: [tool] });
  draft07(schema);
  draft2020(schema);
  redactDeep(tool);
  if (calls === 'none') return;
  results[`${NEWEST_LEGACY} tools/call`]?.({ content: [{ type: 'text', text: '' }] });
  await fits(schema, makeArguments(schema));
}
