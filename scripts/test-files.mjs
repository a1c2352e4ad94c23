import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, posix } from 'node:path';
import { ROOT } from './shell.mjs';

// Much of the suite waits for other processes, so a few more files run at once than there are cores.
export const PACKAGES_AT_ONCE = 2;
export const FILES_AT_ONCE = Math.ceil((availableParallelism() + 1) / PACKAGES_AT_ONCE);

/** A package's test files, from the root. If there are words, a path must hold one of them. */
export function testFiles(folder, words) {
  const dir = posix.join(folder, 'test');
  return (existsSync(join(ROOT, dir)) ? readdirSync(join(ROOT, dir)) : [])
    .map((name) => `${dir}/${name}`)
    .filter((file) => file.endsWith('.test.ts') && (words.length === 0 || words.some((word) => file.includes(word))));
}

/** Where a package leaves its results, as TAP, for `npm test` to add up. */
export const resultFile = (results, folder) => join(results, `${encodeURIComponent(folder)}.tap`);
