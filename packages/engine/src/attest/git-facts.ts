import { gitState, type Source } from '@plugproof/artifact';
import { PlugproofError } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import type { GitFacts } from '@plugproof/evidence-signing';
import type { Context } from '../context.ts';
import { pathsWithin, pathWithin } from '../paths.ts';
import type { Signing } from './signing.ts';

/** Undefined outside git. Throws `refused` for a tree that is dirty or untagged, unless that is allowed. */
export async function gitFacts(
  source: Source,
  { options, keyFile }: Signing,
  written: readonly string[],
  context: Context,
): Promise<GitFacts | undefined> {
  // We fetched it ourselves, so it is that very commit, and the user who typed its ref need not tag it.
  if (source.commit) return { commit: source.commit, tags: [], clean: true };
  const state = await gitState(source.root, context);
  if (!state) return undefined;
  // What keygen wrote is not dirt either, as long as it is no part of what is signed.
  const keys = keyFile ? [keyFile, keyFile.replace(/\.key$/, '.pub')] : [];
  const ours = pathsWithin(state.root, [
    ...written,
    ...keys.filter((key) => pathWithin(source.root, key) === undefined),
  ]);
  const dirty = state.dirty.filter((path) => !ours.includes(path));
  const faults = [];
  if (dirty.length > 0 && !options.allowDirty) {
    const some = dirty.slice(0, 3).join(', ') + (dirty.length > 3 ? ', …' : '');
    faults.push({
      fault: `the git tree is dirty, with ${plural(dirty.length, 'uncommitted change')} (${some})`,
      mend: 'commit',
      flag: '--allow-dirty',
    });
  }
  if (state.tags.length === 0 && !options.allowUntagged) {
    faults.push({ fault: 'the commit has no tag', mend: 'tag', flag: '--allow-untagged' });
  }
  if (faults.length === 0) return { commit: state.commit, tags: state.tags, clean: dirty.length === 0 };
  const reason = `refused to sign ${source.label}: ${faults.map(({ fault }) => fault).join(', and ')}`;
  context.audit.record('refusal', { outcome: 'failed', target: source.label, reason });
  const [mends, flags] = [faults.map(({ mend }) => mend).join(' and '), faults.map(({ flag }) => flag).join(' ')];
  throw new PlugproofError('refused', reason, {
    hint: `Either ${mends} the release, or pass ${flags}, which the evidence records.`,
  });
}
