import { join, posix, resolve } from 'node:path';
import { isObject, type JsonObject, LIMITS, type Snapshot } from '@plugproof/core';
import { gitSnapshot } from '../folder/walk.ts';
import { wayTo } from '../paths.ts';
import { attempt, readOptional } from '../snapshot/disk.ts';
import { withFile } from '../snapshot/memory.ts';
import type { PackageFiles } from '../types.ts';
import { INSTALLED_FIELDS, installedDependencies, objectAt, objectIn, stringEntries } from './manifest.ts';
import { packedSnapshot } from './packed.ts';
import { findWorkspace, memberTest, type Workspace } from './workspace.ts';

export interface Published {
  readonly files: Snapshot;
  /** The members that it needs through `workspace:`; with `all`, also those that it names by a range they satisfy. */
  siblings(all: boolean): Promise<Snapshot[]>;
}

interface Member {
  readonly dir: string;
  readonly manifest: JsonObject;
}

interface Layout extends Workspace {
  readonly members: ReadonlyMap<string, Member>;
  /** Each place that may define catalogs. */
  readonly settings: readonly JsonObject[];
  readonly tree: Snapshot;
}

/** The fields that pnpm and Yarn take from `publishConfig`. */
const OVERRIDDEN = ['bin', 'main', 'module', 'exports', 'imports', 'browser', 'type', 'types'];

/** A package as the package manager of its workspace would publish it. */
export async function asPublished({ files, folder }: PackageFiles): Promise<Published> {
  const workspace = folder === undefined ? undefined : findWorkspace(folder);
  const manifest = objectIn(files, 'package.json');
  if (!workspace || !manifest || !folder) return { files, siblings: async () => [] };
  const layout = await readLayout(workspace);
  const { default: satisfies } = await import('semver/functions/satisfies.js');
  return {
    files: rewritten(files, { dir: folder, manifest }, layout),
    async siblings(all) {
      const needed = new Map([[manifest.name, { dir: folder, manifest }]]);
      for (const from of needed.values()) {
        for (const [name, specifier] of installedDependencies(from.manifest)) {
          const member = layout.members.get(name);
          // A private member is never published, so users will not find it either.
          if (!member || member.manifest.private || needed.has(name)) continue;
          const inRange = all && satisfies(String(member.manifest.version), specifier);
          if (inRange || specifier.startsWith('workspace:')) needed.set(name, member);
        }
      }
      const pack = async (member: Member) => {
        const way = wayTo(layout.root, member.dir);
        return rewritten(await packedSnapshot(member.dir, layout.tree.below(way), way), member, layout);
      };
      return Promise.all([...needed.values()].slice(1).map(pack));
    },
  };
}

async function readLayout(workspace: Workspace): Promise<Layout> {
  const { root } = workspace;
  const { parse } = await import('yaml');
  const yaml = (name: string): unknown =>
    attempt(() =>
      parse(readOptional(join(root, name)) ?? '', { maxAliasCount: LIMITS.yamlAliases, logLevel: 'error' }),
    );
  const [pnpm, top] = [yaml('pnpm-workspace.yaml'), objectAt(join(root, 'package.json'))];
  const isMember = memberTest(pnpm ?? top?.workspaces);
  const tree = gitSnapshot(root, 'the workspace');
  const members = new Map<string, Member>();
  for (const { path } of tree.files) {
    const wanted = path === 'package.json' || (path.endsWith('/package.json') && isMember(path));
    const manifest = wanted ? objectIn(tree, path) : undefined;
    if (typeof manifest?.name === 'string')
      members.set(manifest.name, { dir: join(root, posix.dirname(path)), manifest });
  }
  return { ...workspace, members, tree, settings: [pnpm, yaml('.yarnrc.yml'), top?.workspaces, top].filter(isObject) };
}

function rewritten(files: Snapshot, { dir, manifest }: Member, layout: Layout): Snapshot {
  if (!layout.rewrites) return files;
  const result: Record<string, unknown> = { ...manifest };
  for (const field of [...INSTALLED_FIELDS, 'devDependencies']) {
    if (!isObject(manifest[field])) continue;
    const pairs = stringEntries(manifest[field]).map(([name, was]) => [name, replaced(name, was, dir, layout) ?? was]);
    result[field] = Object.fromEntries(pairs);
  }
  const overrides = isObject(manifest.publishConfig) ? manifest.publishConfig : {};
  for (const field of OVERRIDDEN) if (field in overrides) result[field] = overrides[field];
  const same = JSON.stringify(result) === JSON.stringify(manifest);
  return same ? files : withFile(files, 'package.json', `${JSON.stringify(result, null, 2)}\n`);
}

function replaced(name: string, specifier: string, dir: string, { members, settings }: Layout): string | undefined {
  const [, protocol, rest = ''] = /^(workspace|catalog):(.*)/.exec(specifier) ?? [];
  if (protocol === 'catalog') {
    const catalog = rest || 'default';
    const lists = settings.flatMap(({ catalog: unnamed, catalogs }) => [
      catalog === 'default' && unnamed,
      isObject(catalogs) && catalogs[catalog],
    ]);
    return lists.flatMap(stringEntries).find(([key]) => key === name)?.[1];
  }
  if (!protocol) return undefined;
  if (rest.startsWith('.')) return objectAt(resolve(dir, rest, 'package.json'))?.version?.toString();
  const [, alias, range = ''] = /^(?:(.+)@)?(.*)/.exec(rest) ?? [];
  const version = members.get(alias ?? name)?.manifest.version;
  if (typeof version !== 'string') return undefined;
  const fixed = /^[*^~]?$/.test(range) ? range.replace('*', '') + version : range;
  return alias ? `npm:${alias}@${fixed}` : fixed;
}
