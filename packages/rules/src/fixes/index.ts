import type { Place, RuleId } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { Editable, type Fixer, type Repair } from './editable.ts';
import { removeBom, unixLineEnds } from './encoding.ts';
import { quoteFrontmatter } from './frontmatter.ts';
import { addDotSlash, makeExecutable, renameFile, respellPaths } from './paths.ts';
import { quoteRoots } from './quote-roots.ts';

/** A rule reports several faults. Each fixer looks at the place for itself, and gives nothing unless it is certain. */
const FIXERS: Readonly<Partial<Record<RuleId, readonly Fixer[]>>> = {
  'manifest/invalid-path': [addDotSlash],
  'manifest/file-case': [respellPaths, renameFile],
  'manifest/unquoted-root': [quoteRoots],
  'manifest/not-executable': [makeExecutable],
  'manifest/invalid-json': [removeBom],
  'manifest/invalid-frontmatter': [removeBom, quoteFrontmatter],
  'packaging/missing-bin': [respellPaths],
  'packaging/no-shebang': [removeBom],
  'packaging/crlf-shebang': [unixLineEnds],
};

/** Gives what `check --fix` would do about a rule's finding at some places. Only a folder is ever changed. */
export function repairsIn(target: Target | undefined): (rule: RuleId, places: readonly Place[]) => Repair[] {
  if (target?.origin !== 'folder') return () => [];
  const files = new Editable(target);
  return (rule, places) =>
    (FIXERS[rule] ?? [])
      .flatMap((fixer) => places.flatMap((at) => fixer(at, files)))
      .filter(({ file }) => files.has(file));
}
