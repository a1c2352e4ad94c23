import { posix } from 'node:path';
import { compareText, fromPointer, PlugproofError } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { jsonSpans } from '@plugproof/manifest-schema/internal';
import type { Edit } from '../edits.ts';
import { textEdit } from '../text-edit.ts';
import { agrees, readVersions } from './read.ts';
import { isAhead, type VersionSite } from './site.ts';

/** Files are named from the root of the targets' tree. */
export interface VersionChange {
  readonly file: string;
  readonly from: string;
  readonly to: string;
}

export interface SyncPlan {
  readonly edits: readonly Edit[];
  readonly changes: readonly VersionChange[];
  /** Drift that no edit of a version can mend, with what a person has to do. */
  readonly manual: readonly (VersionChange & { readonly action: string })[];
}

const CHOOSE = 'it is ahead of the package, and sync lowers no version: choose one with --to';

/** The edits that bring each package of one tree to its own version, or to `to`. Only the versions' bytes change. */
export function planSync(targets: readonly Target[], { to }: { readonly to?: string } = {}): SyncPlan {
  const byFile = new Map<string, { readonly bytes: Uint8Array; readonly moves: Move[] }>();
  const changes: VersionChange[] = [];
  const manual: SyncPlan['manual'][number][] = [];
  const releases = targets.flatMap((target) => {
    const versions = readVersions(target);
    // `to` is the version of one release.
    const separate = to === undefined && versions.separate ? [versions.separate] : [];
    return [versions, ...separate].map((release) => ({ target, ...release }));
  });
  for (const { target, source, sites, broken } of releases) {
    const [unread] = broken;
    if (unread) throw new PlugproofError('malformed', posix.join(target.dir, unread.message));
    const version = to ?? source?.version;
    if (version === undefined) continue;
    for (const site of sites.filter((one) => !agrees(one, version))) {
      const named = posix.join(target.dir, site.at.file);
      const file = target.tree.resolve(named) ?? named;
      const change = { file, from: site.version, to: version };
      // Users who have the higher version would never be offered the lower one.
      const action = to === undefined && isAhead(site.version, version) ? CHOOSE : site.manual;
      if (action) manual.push({ ...change, action });
      else {
        const planned = byFile.get(file) ?? { bytes: target.tree.read(file), moves: [] };
        byFile.set(file, planned);
        planned.moves.push({ site, to: version });
        changes.push(change);
      }
    }
  }
  const edits = Array.from(byFile, ([file, { bytes, moves }]) =>
    textEdit(file, bytes, (text) => move(file, text, moves)),
  );
  return { edits: edits.sort((a, b) => compareText(a.file, b.file)), changes, manual };
}

interface Move {
  readonly site: VersionSite;
  readonly to: string;
}

function move(file: string, text: string, moves: readonly Move[]): string {
  const find = file.endsWith('.json') ? jsonSpans(text) : undefined;
  const byOffset = new Map<number, Move>();
  for (const one of moves) {
    const { pointer = '', offset, length = 0 } = one.site.at;
    const span = offset === undefined ? find?.(fromPointer(pointer), false) : { offset, length };
    const within = span ? text.slice(span.offset, span.offset + span.length).lastIndexOf(one.site.version) : -1;
    if (!span || within < 0) {
      throw new PlugproofError('malformed', `${file}: the version ${one.site.version} is not written plainly`);
    }
    byOffset.set(span.offset + within, one);
  }
  return [...byOffset]
    .sort(([a], [b]) => b - a)
    .reduce((done, [at, { site, to }]) => {
      // A tag such as `image:v1.2.0` has its `v` already.
      const bare = site.kind === 'manifest' || site.kind === 'listing' ? to : to.replace(/^v/, '');
      return done.slice(0, at) + bare + done.slice(at + site.version.length);
    }, text);
}
