import { isDeepStrictEqual } from 'node:util';
import { named, readPages } from '../session/paging.ts';
import type { Session } from '../session/session.ts';
import type { Lists } from './lists.ts';

/** A description that counts something changes with every call. */
const MAX_VERSIONS = 10;
const WAIT_MS = 10_000;

/** Lists the tools again, and keeps each definition that the first list did not have. */
export async function listAgain(session: Session, lists: Lists): Promise<void> {
  const { changedTools } = session.run;
  // A server that is too slow to answer now has answered before, so this is no reason to fail it.
  const first = await session.request('tools/list', undefined, { timeoutMs: session.run.allowing(WAIT_MS) });
  for (const tool of named((await readPages(session, 'tools', first)).items)) {
    const isSame = (other: unknown) => isDeepStrictEqual(other, tool);
    if (lists.tools.some((old) => old.name === tool.name && isSame(old))) continue;
    const versions = changedTools.filter(({ name }) => name === tool.name);
    if (versions.length < MAX_VERSIONS && !versions.some(isSame)) changedTools.push(tool);
  }
}
