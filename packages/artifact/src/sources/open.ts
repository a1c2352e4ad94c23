import { realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { PlugproofError, reasonOf } from '@plugproof/core';
import { joinLabel } from '@plugproof/core/internal';
import { Publisher } from '../ecosystems/npm/publish.ts';
import { wayTo } from '../paths.ts';
import { DiskLeaf, existsBelow } from '../snapshot/disk.ts';
import { TreeSnapshot } from '../snapshot/tree.ts';
import type { ArtifactContext, Source } from '../types.ts';
import { openArchive } from './archive/source.ts';
import { bundleSnapshot } from './folder/bundle.ts';
import { gitFiles } from './folder/git-files.ts';
import { wholeSnapshot } from './folder/walk.ts';
import { parseGitAddress } from './git/address.ts';
import { fetchCommit } from './git/checkout.ts';
import { parseTarget } from './target.ts';

interface FolderOptions {
  /** A host has installed the folder, so every file in it counts, whatever its ignore files say. */
  readonly installed?: boolean;
  /** Told how many files have been listed so far. */
  readonly onFile?: (count: number) => void;
}

/** Opens a folder, a file, an archive, a published package or a git source. Only the last two use the network. */
export async function openSource(
  argument: string,
  context: ArtifactContext,
  options: FolderOptions = {},
): Promise<Source> {
  const target = parseTarget(argument);
  if (target.kind === 'package') {
    return { ...(await target.ecosystem.open(target.spec, context)), ecosystem: target.ecosystem.id };
  }
  if (target.kind === 'git') return openGitSource(argument, context, options);
  const path = resolve(context.cwd, argument);
  const label = wayTo(context.cwd, path) || '.';
  const stats = statTarget(path, label);
  if (stats.isDirectory()) return openFolder(realpathSync.native(path), label, options);
  if (!stats.isFile()) throw new PlugproofError('unreadable', `${label}: not a regular file or a folder`);
  if (/\.(?:tgz|tar\.gz|mcpb|dxt|whl)$/i.test(path)) return openArchive(path, label, context);
  const [root, file] = [dirname(path), basename(path)];
  const tree = new TreeSnapshot(new Map([[file, new DiskLeaf(path)]]), existsBelow(root));
  return { kind: 'file', label, root, file, tree, packed: async () => tree, bundled: () => tree, async close() {} };
}

/** Whether a source is a working folder, one loose file, or something that was packed for release. */
export const originOf = ({ kind }: Source): 'folder' | 'file' | 'archive' =>
  kind === 'folder' || kind === 'file' ? kind : 'archive';

function statTarget(path: string, label: string): Stats {
  try {
    return statSync(path);
  } catch (cause) {
    const looksLikePackage = /^@[\w.-]+\/[\w.-]+(?:@[^/]+)?$|^[\w-]+(?:@[^/]+)?$/.test(label);
    const hint = looksLikePackage ? `For a package of the npm registry, write npm:${label}` : undefined;
    throw new PlugproofError('no-target', `${label}: ${reasonOf(cause)}`, { cause, hint });
  }
}

async function openGitSource(argument: string, context: ArtifactContext, options: FolderOptions): Promise<Source> {
  const address = parseGitAddress(argument);
  const { root, commit, remove } = await fetchCommit(address, context);
  try {
    return { ...openFolder(root, address.label, options), commit, close: async () => remove() };
  } catch (error) {
    remove();
    throw error;
  }
}

export function openFolder(root: string, label: string, { installed, onFile }: FolderOptions = {}): Source {
  const { tree, unscanned } = installed
    ? { tree: wholeSnapshot(root, label, onFile), unscanned: [] }
    : gitFiles(root, label, onFile);
  const publisher = new Publisher();
  return {
    kind: 'folder',
    label,
    root,
    tree,
    ...(unscanned.length > 0 && { unscanned }),
    packed: (dir) => publisher.pack(join(root, dir), tree.below(dir), joinLabel(label, dir)),
    packedByNpm12: (dir, packed) =>
      publisher.packByNpm12(join(root, dir), tree.below(dir), joinLabel(label, dir), packed),
    bundled: (dir) => bundleSnapshot(join(root, dir), joinLabel(label, dir)),
    async close() {},
  };
}
