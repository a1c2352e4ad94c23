import type { Change, Changes, ListChanges, TargetReport } from '@plugproof/core';
import { isStamped, sameVersion } from '@plugproof/metadata-sync';
import { isAhead } from '@plugproof/metadata-sync/internal';
import inc from 'semver/functions/inc.js';
import { assessBump } from './bump.ts';
import { originOf } from './checkout.ts';
import { changedCode } from './code.ts';

type Assessment = Pick<Changes, 'from' | 'to' | 'needs' | 'needsVersion' | 'announced' | 'versioning' | 'changeset'>;

/** What a package says of itself. What it was seen to do may also come from a dependency, or from the day. */
const DECLARED: readonly Change['subject'][] = ['tool', 'prompt', 'resource', 'instructions', 'skill', 'dependency'];

/** A bare command or URL has no manifest, so the version that its server reports is used. */
function versionOf({ version, servers, inventory }: TargetReport, ofPackage: boolean): string | undefined {
  const said = servers.length === 1 ? servers[0]?.serverInfo?.version : undefined;
  return (
    (ofPackage ? inventory?.packageVersion : undefined) ?? version ?? (typeof said === 'string' ? said : undefined)
  );
}

const isRemote = ({ inventory, servers }: TargetReport): boolean =>
  !inventory && servers.length > 0 && servers.every(({ url, sandbox }) => url !== undefined && !sandbox);

/** Holds the two versions against the changes, where versions can say anything. */
export function assessVersions(
  old: TargetReport,
  next: TargetReport,
  items: readonly Change[],
  files: ListChanges | undefined,
): Assessment {
  // A plugin beside a package may have a version of its own. If that stayed, this is the package's release.
  const ofPackage =
    old.version === next.version || [old, next].some((side) => originOf(side) !== 'folder' || !side.version);
  const [from, written] = [versionOf(old, ofPackage), versionOf(next, ofPackage)];
  const hasOtherCode = files ? changedCode(files).length > 0 : items.some(({ subject }) => DECLARED.includes(subject));
  const all = files && hasOtherCode ? [...items, { needs: 'patch' } as const] : items;
  const { coming } = next;
  const bumped = coming?.bump && written && inc(written, coming.bump);
  const to = bumped || written;
  const plain = { from, to, ...assessBump(all, from, to), changeset: bumped ? coming.file : undefined };
  const without = (versioning: Changes['versioning']) => ({ ...plain, announced: undefined, versioning });
  if (isRemote(next)) return { ...without('remote'), needsVersion: undefined };
  if (!from || !to || !next.inventory) return plain;
  const isSame = sameVersion(from, to);
  // Once its release has been prepared, a tool has set the version, and it is judged like any other.
  // Only release-please always commits it, so with the others the files may lag behind.
  const isUnset = coming && !bumped && (coming.by === 'release-please' ? isSame : !isAhead(to, from));
  if (isStamped(to) || isStamped(from) || isUnset)
    return { ...without('pending'), needsVersion: isStamped(from) ? undefined : plain.needsVersion };
  if (isSame) return hasOtherCode ? without('reused') : { ...without('same'), needsVersion: undefined };
  return isAhead(from, to) ? without('lowered') : plain;
}
