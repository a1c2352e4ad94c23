import { join, resolve } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { isInside, realPath, wayTo } from '../../paths.ts';
import { withFile } from '../../snapshot/memory.ts';
import { publishConfigOf } from './manager.ts';
import { installedDependencies, objectAt, objectIn, textOrEmpty } from './manifest.ts';
import { neverPackedByNpm12, readsFilesAlike } from './npm-12.ts';
import { packedSnapshot } from './packed.ts';
import { hasLocalProtocols, type Layout, readLayout, rewritten } from './rewrite.ts';
import { findWorkspace, type Workspace } from './workspace.ts';

/** Packs the workspace members that a package depends on by `workspace:`. With `all`, also those that match its version ranges. */
export type Siblings = (all: boolean) => Promise<Snapshot[]>;

/** Packs folders as their package manager would publish them. It reads each workspace once. */
export class Publisher {
  private readonly layouts = new Map<string, Promise<Layout>>();

  /** `shipped` holds the files of `dir` that git does not ignore, with the execute bits that git has on record. */
  async pack(dir: string, shipped: Snapshot, label: string): Promise<Snapshot> {
    const { workspace, folder, overrides } = publicationOf(dir);
    const from = { shipped: shipped.below(wayTo(dir, folder)), label, workspace, overrides };
    const files = await packedSnapshot(folder, from);
    const manifest = objectIn(files, 'package.json');
    const replaces = manifest && workspace?.rewrites && hasLocalProtocols(manifest);
    if (!manifest || (!replaces && Object.keys(overrides).length === 0)) return files;
    const published = replaces ? rewritten(manifest, dir, await this.layoutOf(workspace)) : manifest;
    return withFile(files, 'package.json', `${JSON.stringify({ ...published, ...overrides }, null, 2)}\n`);
  }

  /** What npm 12 would pack, where that may not be `packed`. A package whose `publishConfig` needs another tool has none. */
  async packByNpm12(dir: string, shipped: Snapshot, label: string, packed: Snapshot): Promise<Snapshot | undefined> {
    const manifest = objectAt(join(dir, 'package.json')) ?? {};
    if (readsFilesAlike(manifest, packed) && !neverPackedByNpm12(manifest).some((path) => packed.entry(path)))
      return undefined;
    const { workspace, folder, overrides } = publicationOf(dir);
    if (folder !== dir || Object.keys(overrides).length > 0) return undefined;
    return packedSnapshot(dir, { shipped, label, workspace, npm12: true });
  }

  siblingsOf(dir: string | undefined): Siblings {
    return async (all) => {
      const workspace = dir && findWorkspace(dir);
      const manifest = dir && objectAt(join(dir, 'package.json'));
      if (!workspace || !manifest) return [];
      const { members, root, tree } = await this.layoutOf(workspace);
      const { default: satisfies } = await import('semver/functions/satisfies.js');
      const needed = new Map([[manifest.name, { dir, manifest }]]);
      for (const from of needed.values()) {
        for (const [name, specifier] of installedDependencies(from.manifest)) {
          const member = members.get(name);
          // A private member is never published, so the users of a public one will not find it either.
          if (!member || (member.manifest.private && !manifest.private) || needed.has(name)) continue;
          const inRange = all && satisfies(textOrEmpty(member.manifest.version), specifier);
          if (inRange || specifier.startsWith('workspace:')) needed.set(name, member);
        }
      }
      const ways = [...needed.values()].slice(1).map((member) => wayTo(root, member.dir));
      return Promise.all(ways.map((way) => this.pack(join(root, way), tree.below(way), way)));
    };
  }

  private layoutOf(workspace: Workspace): Promise<Layout> {
    const layout = this.layouts.get(workspace.root) ?? readLayout(workspace);
    this.layouts.set(workspace.root, layout);
    return layout;
  }
}

/** The folder that is packed for the package in `dir`, and the fields that replace those of its package.json. */
function publicationOf(dir: string) {
  const workspace = findWorkspace(dir);
  const root = workspace?.root ?? dir;
  const { overrides, directory } = publishConfigOf(objectAt(join(dir, 'package.json')) ?? {}, root);
  const folder = directory && realPath(resolve(dir, directory));
  // A folder outside the project could be any of this machine's. One that has not been built has nothing to judge.
  const manifest = folder && isInside(root, folder) && objectAt(join(folder, 'package.json'));
  if (!manifest) return { workspace, folder: dir, overrides };
  return { workspace, folder, overrides: publishConfigOf(manifest, root).overrides };
}
