import type { Context } from '../context.ts';
import type { EntryJudge, EntryPolicy } from './judge.ts';

/** Undefined, with nothing loaded, for a `check` that has neither `policy.deny` nor `--locked`. */
export async function loadEntryJudge(policy: EntryPolicy, context: Context): Promise<EntryJudge | undefined> {
  if (!policy.locked && !policy.deny?.length) return undefined;
  return new (await import('./judge.ts')).EntryJudge(policy, context);
}
