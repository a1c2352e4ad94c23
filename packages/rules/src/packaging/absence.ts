import type { Snapshot } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';

/** Says why a needed file is not shipped, in words that follow its name in a message, and how to fix that. */
export function absence(target: Target, files: Snapshot, path: string): { readonly why: string; readonly fix: string } {
  const packed = files === target.packed;
  if (path.startsWith('../')) return { why: 'is outside the package', fix: 'Move it into the package, or bundle it.' };
  const spelt = files.files.find((file) => file.path.toLowerCase() === path.toLowerCase() && file.path !== path);
  if (spelt)
    return { why: `is spelt ${spelt.path}, so Linux does not find it`, fix: 'Use the same letter case in both.' };
  const parts = path.split('/');
  if (packed && parts.some((_, end) => target.files.entry(parts.slice(0, end + 1).join('/'))?.kind === 'symlink')) {
    return { why: 'is reached by a symbolic link, which npm does not pack', fix: 'Put a copy in its place.' };
  }
  if (files.leftOut(path)) {
    return packed
      ? { why: 'is not among the files that npm packs', fix: `Add "${parts[0]}" to "files" in package.json.` }
      : {
          why: 'is ignored by git, so users do not get it',
          fix: 'Commit it, or bundle it into a file that is committed.',
        };
  }
  if (target.origin !== 'folder') return { why: 'is not in the archive', fix: 'Build first, and then pack it again.' };
  return { why: 'does not exist', fix: 'Correct the path, or add the file.' };
}
