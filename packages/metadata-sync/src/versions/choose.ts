import { join, posix, relative } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';

/** With a manifest that cannot be read, the edits would reach only some of the files. */
export function requireReadable({ problems, readings, dir, packageJson }: Target, base: string): void {
  const unread = (file: string) =>
    file === 'package.json'
      ? !packageJson
      : readings.some(({ manifest }) => manifest?.file === file && !manifest.value);
  const problem = problems.find(({ at, effect }) => (effect === 'reject' || effect === 'skip') && unread(at.file));
  if (problem) throw new PlugproofError('malformed', `${posix.join(base, dir, problem.at.file)}: ${problem.message}`);
}

/** Packages that only share a repository do not share a version. */
export function onlyPackage(targets: readonly Target[], root: string, folder: string, label: string): Target {
  const only = targets.length === 1 ? targets[0] : targets.find(({ dir }) => relative(join(root, dir), folder) === '');
  if (only) return only;
  if (!targets[0]) throw new PlugproofError('usage', `${label}: no file states a version that --to could change`);
  throw new PlugproofError('usage', `${label} holds ${targets.length} packages, and --to sets the version of one`, {
    hint: `Name its folder: plugproof sync ${join(label, relative(folder, join(root, targets[0].dir)))} --to VERSION`,
  });
}
