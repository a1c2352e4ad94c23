import { posix } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import type { Format, Target } from '@plugproof/manifest-schema';
import { hasBlankVersion } from '../release-tools/all.ts';
import { withLinked } from './linked.ts';
import { readVersions } from './read.ts';
import { sameVersion } from './site.ts';

const WITHOUT_VERSION: readonly Format[] = ['skill', 'client-config', 'project'];

/** With a manifest that cannot be read, the edits would reach only some of the files. */
export function requireReadable({ problems, readings, dir, packageJson }: Target, base: string): void {
  const unread = (file: string) =>
    file === 'package.json'
      ? !packageJson
      : readings.some(
          ({ manifest, format }) => manifest?.file === file && !manifest.value && !WITHOUT_VERSION.includes(format),
        );
  const problem = problems.find(({ at, effect }) => (effect === 'reject' || effect === 'skip') && unread(at.file));
  if (problem) throw new PlugproofError('malformed', `${posix.join(base, dir, problem.at.file)}: ${problem.message}`);
}

const NUMBER = '(?:0|[1-9]\\d*)';
const PARTS = '[0-9A-Za-z-]+(?:\\.[0-9A-Za-z-]+)*';

/** A version that the user typed, without the `v` of a tag. */
export function exactVersion(text: string, flag: Choice['flag']): string {
  const version = new RegExp(`^v?(${NUMBER}(?:\\.${NUMBER}){2}(?:-${PARTS})?(?:\\+${PARTS})?)$`).exec(text)?.[1];
  if (version) return version;
  throw new PlugproofError('usage', `${flag} needs one exact version, such as 1.2.0, not "${text}"`);
}

/** Whether a target is at or below a folder of its tree. */
export const liesIn = (dir: string, target: Pick<Target, 'dir'>): boolean =>
  dir === '' || `${target.dir}/`.startsWith(`${dir}/`);

export interface Choice {
  /** The folder that the user named, from the root of the tree. */
  readonly dir: string;
  /** How reports name that root. */
  readonly base: string;
  readonly to: string;
  /** Blanks are filled in too, and the packages that have one are those that move. */
  readonly stamp?: boolean;
  readonly flag: '--to' | '--as-version';
}

/** The packages of one tree that get a new version: the folder's, and those linked to it. Others only share a repository. */
export function packagesToMove(all: readonly Target[], { dir, base, to, stamp, flag }: Choice): Target[] {
  const inside = all.filter((target) => liesIn(dir, target));
  const versioned = inside.filter((target) => readVersions(target).source);
  const own = versioned.find((target) => target.dir === dir);
  // A broken manifest elsewhere matters only if it may be the one that was meant, or is a marketplace above.
  const concerned = all.filter((one) => (!own && inside.includes(one)) || liesIn(one.dir, { dir }));
  for (const target of concerned) requireReadable(target, base);
  const blank = stamp ? inside.filter(hasBlankVersion) : [];
  const moved = withLinked(blank.length > 0 ? blank : own ? [own] : versioned.slice(0, 1), all);
  for (const target of moved) requireReadable(target, base);

  const label = posix.join(base, dir);
  if (moved.length === 0) {
    const hint = inside.some(hasBlankVersion)
      ? 'To fill in a blank such as 0.0.0-development, add --stamp.'
      : undefined;
    throw new PlugproofError('usage', `${label}: no file states a version that ${flag} could change`, { hint });
  }
  if (own || blank.length > 0 || versioned.every((target) => moved.includes(target))) return moved;
  const there = versioned.filter((target) => stamp && sameVersion(readVersions(target).source?.version ?? '', to));
  if (there.length > 0) return there;
  const example = `${posix.join(base, versioned[0]?.dir ?? '')} ${flag} VERSION`;
  throw new PlugproofError(
    'usage',
    `${label} holds ${versioned.length} packages, and ${flag} sets the version of one`,
    {
      hint: `Name its folder: plugproof ${flag === '--to' ? 'sync' : 'gate'} ${example}`,
    },
  );
}
