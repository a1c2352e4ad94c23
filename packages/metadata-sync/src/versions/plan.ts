import { posix } from 'node:path';
import { compareText, PlugproofError } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import type { Edit } from '../edits.ts';
import { textEdit } from '../text-edit.ts';
import { copySites } from './copies.ts';
import { pinsOf } from './linked.ts';
import { type Move, move } from './move.ts';
import { namedSites, recordSites, type VersionFile } from './named-files.ts';
import { packagesOf } from './packages.ts';
import { handshakeSites } from './python-source.ts';
import { agrees, readVersions } from './read.ts';
import { isAhead, isStamped, type VersionSite } from './site.ts';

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

export interface SyncPlanOptions {
  readonly to?: string;
  /** With `to`: also fills in blanks such as `0.0.0-development` and `${VERSION}`. */
  readonly stamp?: boolean;
  /** Further places that state a package's version. */
  readonly versionFiles?: (target: Target) => readonly VersionFile[];
}

/** The edits that bring each package of one tree to its own version, or to `to`. Only the versions' bytes change. */
export function planSync(targets: readonly Target[], options: SyncPlanOptions = {}): SyncPlan {
  const { to } = options;
  const byFile = new Map<string, { readonly bytes: Uint8Array; readonly moves: Move[] }>();
  const changes: VersionChange[] = [];
  const manual = new Map<string, SyncPlan['manual'][number]>();
  for (const { target, version, sites } of targets.flatMap((target) => releasesOf(target, targets, options))) {
    for (const site of sites.filter((one) => !agrees(one, version))) {
      const named = posix.join(target.dir, site.at.file);
      const file = target.tree.resolve(named) ?? named;
      const change = { file, from: site.version, to: version };
      // A template is meant to be filled in, also where a real version needs a person's care.
      const byHand = isStamped(site.version) && site.kind !== 'changelog' ? undefined : site.manual;
      // Users who have the higher version would never be offered the lower one.
      const action = to === undefined && isAhead(site.version, version) ? CHOOSE : byHand;
      if (action) manual.set(JSON.stringify([change, action]), { ...change, action });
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
  return { edits: edits.sort((a, b) => compareText(a.file, b.file)), changes, manual: [...manual.values()] };
}

/** Each release in the target's folder, with the version that it is to have and all the places for that. */
function releasesOf(target: Target, moved: readonly Target[], { to, stamp, versionFiles }: SyncPlanOptions) {
  const main = readVersions(target);
  // `to` is the version of one release.
  return [main, ...(to === undefined && main.separate ? [main.separate] : [])].flatMap((release) => {
    const { source, places = release.sites, broken } = release;
    if (broken[0]) throw new PlugproofError('malformed', posix.join(target.dir, broken[0].message));
    const version = to ?? source?.version;
    if (version === undefined) return [];
    const current = source?.version ?? places[0]?.version ?? version;
    const all = [
      ...places,
      ...(release === main ? (versionFiles?.(target) ?? []) : []).flatMap((file) =>
        namedSites(target, file, [current, version]),
      ),
      ...(to === undefined ? [] : movedOnRelease(target, moved, current)),
    ];
    // release-please counts from 0.0.0, so in its record that is no blank.
    return [
      { target, version, sites: all.filter((site) => stamp || site.kind === 'record' || !isStamped(site.version)) },
    ];
  });
}

/** Places in which another version is no drift, so that only a new release moves them. */
const movedOnRelease = (target: Target, moved: readonly Target[], current: string): VersionSite[] => [
  ...recordSites(target),
  ...copySites(target, current),
  ...moved.flatMap((other) => (other === target ? [] : pinsOf(target, other))),
  ...packagesOf(target).flatMap(({ registry, name, site }) =>
    registry === 'pypi' && site?.version === current ? handshakeSites(target.files, name, current) : [],
  ),
];
