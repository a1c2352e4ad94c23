import { compareText, type FileDigests, sha256 } from '@plugproof/core';

/** With more entries than this, the deepest folders get one digest each. */
const MOST_ENTRIES = 500;
const ROOT = './';

export const shortDigest = (data: string | Uint8Array): string => sha256(data).slice(0, 32);

const levelOf = (path: string): number => (path === ROOT ? 0 : path.replace(/\/$/, '').split('/').length);

const deepestLevel = (digests: FileDigests): number =>
  Object.keys(digests).reduce((deepest, path) => Math.max(deepest, levelOf(path)), 0);

/** A folder's digest is made from those of its children, so a list can be folded further without the files. */
function foldDeepest(digests: FileDigests): FileDigests {
  const deepest = deepestLevel(digests);
  const kept = new Map<string, string>();
  const folders = new Map<string, string>();
  for (const [path, digest] of Object.entries(digests).sort(([a], [b]) => compareText(a, b))) {
    if (levelOf(path) < deepest) kept.set(path, digest);
    else {
      const folder = path.slice(0, path.lastIndexOf('/', path.length - 2) + 1) || ROOT;
      folders.set(folder, `${folders.get(folder) ?? ''}${JSON.stringify([path, digest])}`);
    }
  }
  for (const [folder, children] of folders) kept.set(folder, shortDigest(children));
  return Object.fromEntries([...kept].sort(([a], [b]) => compareText(a, b)));
}

export const foldToLimit = (digests: FileDigests): FileDigests =>
  Object.keys(digests).length > MOST_ENTRIES ? foldToLimit(foldDeepest(digests)) : digests;

/** Two lists, both folded as far as the one that was folded more. */
export function foldToSameDepth(old: FileDigests, next: FileDigests): [FileDigests, FileDigests] {
  const folders = [old, next].flatMap((digests) => Object.keys(digests).find((path) => path.endsWith('/')) ?? []);
  const level = Math.min(...folders.map(levelOf));
  const fold = (digests: FileDigests): FileDigests =>
    deepestLevel(digests) > level ? fold(foldDeepest(digests)) : digests;
  return [fold(old), fold(next)];
}
