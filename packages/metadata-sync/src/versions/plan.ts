import { posix } from 'node:path';
import { compareText, fromPointer, PlugproofError, valueAt } from '@plugproof/core';
import { literalPattern } from '@plugproof/core/internal';
import { parseDocument, type Target } from '@plugproof/manifest-schema';
import { jsonSpans } from '@plugproof/manifest-schema/internal';
import type { Edit } from '../edits.ts';
import { textEdit } from '../text-edit.ts';
import { pinsOf } from './linked.ts';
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
      const written = isStamped(site.version) && site.kind !== 'changelog' ? undefined : site.manual;
      // Users who have the higher version would never be offered the lower one.
      const action = to === undefined && isAhead(site.version, version) ? CHOOSE : written;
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
    return [
      { target, version, sites: all.filter((site) => stamp || site.kind === 'record' || !isStamped(site.version)) },
    ];
  });
}

/** Places in which another version is no drift, so that only a new release moves them. */
const movedOnRelease = (target: Target, moved: readonly Target[], current: string): VersionSite[] => [
  ...recordSites(target),
  ...moved.flatMap((other) => (other === target ? [] : pinsOf(target, other))),
  ...packagesOf(target).flatMap(({ registry, name, site }) =>
    registry === 'pypi' && site?.version === current ? handshakeSites(target.files, name, current) : [],
  ),
];

/** A package.json with another version. */
export function withVersion(manifest: Uint8Array, to: string): Uint8Array {
  const at = { file: 'package.json', pointer: '/version' };
  const version = valueAt(parseDocument(at.file, manifest).value, at.pointer);
  if (typeof version !== 'string') return manifest;
  return textEdit(at.file, manifest, (text) => move(at.file, text, [{ site: { kind: 'package', version, at }, to }]))
    .after;
}

interface Move {
  readonly site: VersionSite;
  readonly to: string;
}

function move(file: string, text: string, moves: readonly Move[]): string {
  const find = moves.some(({ site }) => site.at.offset === undefined) ? jsonSpans(text) : undefined;
  const byOffset = new Map<number, Move>();
  for (const one of moves) {
    const { pointer = '', offset, length = 0 } = one.site.at;
    const span = offset === undefined ? find?.(fromPointer(pointer), false) : { offset, length };
    const found = span ? offsetsIn(text.slice(span.offset, span.offset + span.length), one.site.version) : [];
    if (!span || found.length === 0) {
      throw new PlugproofError('malformed', `${file}: the version ${one.site.version} is not written plainly`);
    }
    for (const within of found) byOffset.set(span.offset + within, one);
  }
  return [...byOffset]
    .sort(([a], [b]) => b - a)
    .reduce((done, [at, { site, to }]) => {
      // A tag such as `image:v1.2.0` has its `v` already.
      const bare = site.kind === 'manifest' || site.kind === 'listing' ? to : to.replace(/^v/, '');
      return done.slice(0, at) + bare + done.slice(at + site.version.length);
    }, text);
}

/** A version ends its string. A template may stand in a URL more than once, and an empty blank is inside the quotes. */
function offsetsIn(text: string, version: string): number[] {
  if (version === '') return [1];
  const all = Array.from(text.matchAll(new RegExp(literalPattern(version), 'g')), ({ index }) => index);
  return isStamped(version) ? all : all.slice(-1);
}
