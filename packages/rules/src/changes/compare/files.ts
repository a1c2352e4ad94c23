import type { Change, FileDigests, Inventory, ListChanges, ScriptFile } from '@plugproof/core';
import { structuredPatch } from 'diff';
import { foldToSameDepth } from '../record/fold-digests.ts';

const MOST_EDITS = 1000;
const MOST_PATCH_LINES = 200;

/** The entries that only one side has, and those whose values differ. */
export function compareLists(old: FileDigests, next: FileDigests): ListChanges {
  return {
    added: Object.keys(next).filter((key) => !Object.hasOwn(old, key)),
    removed: Object.keys(old).filter((key) => !Object.hasOwn(next, key)),
    changed: Object.keys(next).filter((key) => Object.hasOwn(old, key) && old[key] !== next[key]),
  };
}

/** An archive is compared with an archive, and a folder with a folder. Undefined if either side has no digests. */
export function compareFiles(old: Inventory, next: Inventory): ListChanges | undefined {
  const parts = (['files', 'folderFiles'] as const).flatMap((key) =>
    old[key] && next[key] ? [compareLists(...foldToSameDepth(old[key], next[key]))] : [],
  );
  const all = (key: keyof ListChanges) => [...new Set(parts.flatMap((part) => part[key]))].sort();
  if (parts.length > 0) return { added: all('added'), removed: all('removed'), changed: all('changed') };
  const [before, after] = [old, next].map(({ files, folderFiles }) => files ?? (folderFiles && asBuilt(folderFiles)));
  if (!before || !after) return undefined;
  // Which of a folder's files its archive would hold is unknown, so only the files that both have are compared.
  const isFile = (path: string) => !path.endsWith('/');
  if (!Object.keys(after).some((path) => isFile(path) && Object.hasOwn(before, path))) return undefined;
  return { added: [], removed: [], changed: compareLists(before, after).changed.filter(isFile) };
}

/** A wheel has the modules of a `src` folder at its root. */
const asBuilt = (digests: FileDigests): FileDigests =>
  Object.fromEntries(Object.entries(digests).map(([path, digest]) => [path.replace(/^src\/(?=.*\.py$)/, ''), digest]));

/** The files that a hook or install script runs. A new command is a change of its own, which covers its file. */
export function compareScriptFiles(old: Inventory, next: Inventory): Change[] {
  if (!old.origin) return [];
  const before = new Map(Object.entries(old.scripts ?? {}));
  const ranBefore = (runBy: ScriptFile['runBy']) => [...before.values()].some((script) => script.runBy === runBy);
  return Object.entries(next.scripts ?? {}).flatMap(([name, script]): Change[] => {
    const was = before.get(name);
    if (was ? was.digest === script.digest : !script.indirect || !ranBefore(script.runBy)) return [];
    const patch = patchOf(was ? was.text : '', script.text);
    const runner = `${script.indirect ? 'loaded' : 'run'} by ${script.runBy === 'hook' ? 'a hook' : 'an install script'}`;
    return [
      {
        subject: 'script',
        name,
        kind: was ? 'changed' : 'added',
        needs: 'patch',
        // A bundle that a script loads is built anew for every release.
        notable: patch !== undefined || !script.indirect || undefined,
        detail: patch ? runner : `${runner}; the report keeps no text that shows how`,
        action: script.digest,
        patch,
      },
    ];
  });
}

function patchOf(old: string | undefined, next: string | undefined): string[] | undefined {
  if (old === undefined || next === undefined) return undefined;
  const patch = structuredPatch('', '', old, next, '', '', { context: 2, maxEditLength: MOST_EDITS });
  const lines = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines.filter((line) => !line.startsWith('\\')),
  ]);
  // Two texts that differ only in a secret are equal once it is redacted.
  if (!lines?.length) return undefined;
  if (lines.length <= MOST_PATCH_LINES) return lines;
  return [...lines.slice(0, MOST_PATCH_LINES), `@@ and ${lines.length - MOST_PATCH_LINES} more lines @@`];
}
