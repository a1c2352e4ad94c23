import { join } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { wayTo } from '../../paths.ts';
import { withFile } from '../../snapshot/memory.ts';
import { installedDependencies, objectAt, objectIn, textOrEmpty } from './manifest.ts';
import { packedSnapshot } from './packed.ts';
import { type Layout, needsRewriting, readLayout, rewritten } from './rewrite.ts';
import { findWorkspace, type Workspace } from './workspace.ts';

/** Packs the workspace members that a package depends on by `workspace:`. With `all`, also those that match its version ranges. */
export type Siblings = (all: boolean) => Promise<Snapshot[]>;

/** Packs folders as their package manager would publish them. It reads each workspace once. */
export class Publisher {
  private readonly layouts = new Map<string, Promise<Layout>>();

  /** `shipped` holds the files of `dir` that git does not ignore, with the execute bits that git has on record. */
  async pack(dir: string, shipped: Snapshot, label: string): Promise<Snapshot> {
    const workspace = findWorkspace(dir);
    const files = await packedSnapshot(dir, shipped, label, workspace);
    const manifest = workspace?.rewrites ? objectIn(files, 'package.json') : undefined;
    if (!workspace || !manifest || !needsRewriting(manifest)) return files;
    const text = JSON.stringify(rewritten(manifest, dir, await this.layoutOf(workspace)), null, 2);
    return withFile(files, 'package.json', `${text}\n`);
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
