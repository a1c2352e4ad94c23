import { readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Source } from '@plugproof/artifact';
import { ancestors, findRepository, readOptional, wayTo } from '@plugproof/artifact/internal';
import type { ComingRelease } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import {
  hasBlankVersion,
  type ReleaseTool,
  releasable,
  releaseToolsIn,
  type ToolFolder,
  toolFolderOf,
} from '@plugproof/metadata-sync/internal';
import { isWithin } from '../paths.ts';

/** Says of each package in a folder which tool will number its next release. The nearest configuration decides. */
export function comingReleases({ root, tree, label }: Source): (target: Target) => ComingRelease | undefined {
  const top = findRepository(root)?.root ?? root;
  const known = new Map<string, readonly ReleaseTool[]>();
  const toolsIn = (folder: string) => {
    const tools =
      known.get(folder) ??
      releaseToolsIn(isWithin(root, folder) ? toolFolderOf(tree.below(wayTo(root, folder))) : onDisk(folder));
    known.set(folder, tools);
    return tools;
  };
  return (target) => {
    const own = join(root, target.dir);
    if (target.file || (target.version === undefined && !target.packageJson && !target.formats.includes('python')))
      return undefined;
    for (const folder of ancestors(own)) {
      for (const tool of toolsIn(folder)) {
        const coming = tool.coming(releasable(target, wayTo(folder, own)));
        if (coming) return { ...coming, file: posix.join(label, wayTo(root, folder), coming.file ?? '') };
      }
      if (folder === top) break;
    }
    return hasBlankVersion(target) ? { by: 'release-job' } : undefined;
  };
}

/** A workspace's tools are configured above the one package that was opened. */
const onDisk = (folder: string): ToolFolder => ({
  list: (name) => attempt(() => readdirSync(join(folder, name)).sort()) ?? [],
  text: (file) => readOptional(join(folder, file)),
});
