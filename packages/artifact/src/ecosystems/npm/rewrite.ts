import { join, posix, resolve } from 'node:path';
import { isObject, type JsonObject, LIMITS, type Snapshot } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { readOptional } from '../../snapshot/disk.ts';
import { gitFiles } from '../../sources/folder/git-files.ts';
import { INSTALLED_FIELDS, objectAt, objectIn, stringEntries, textOrEmpty } from './manifest.ts';
import { memberTest, type Workspace } from './workspace.ts';

interface Member {
  readonly dir: string;
  readonly manifest: JsonObject;
}

export interface Layout extends Workspace {
  readonly members: ReadonlyMap<string, Member>;
  /** The workspace's settings files, any of which may define catalogs. */
  readonly settings: readonly JsonObject[];
  readonly tree: Snapshot;
}

export async function readLayout(workspace: Workspace): Promise<Layout> {
  const { root } = workspace;
  const { parse } = await import('yaml');
  const yaml = (name: string): unknown =>
    attempt(() =>
      parse(readOptional(join(root, name)) ?? '', { maxAliasCount: LIMITS.yamlAliases, logLevel: 'error' }),
    );
  const [pnpm, top] = [yaml('pnpm-workspace.yaml'), objectAt(join(root, 'package.json'))];
  const isMember = memberTest(pnpm ?? top?.workspaces);
  const { tree } = gitFiles(root, 'the workspace');
  const members = new Map<string, Member>();
  for (const { path } of tree.files) {
    const wanted = path === 'package.json' || (path.endsWith('/package.json') && isMember(path));
    const manifest = wanted ? objectIn(tree, path) : undefined;
    if (typeof manifest?.name === 'string')
      members.set(manifest.name, { dir: join(root, posix.dirname(path)), manifest });
  }
  return { ...workspace, members, tree, settings: [pnpm, yaml('.yarnrc.yml'), top?.workspaces, top].filter(isObject) };
}

export const hasLocalProtocols = (manifest: JsonObject): boolean =>
  /"(?:workspace|catalog):/.test(JSON.stringify(manifest));

/** Replaces `workspace:` and `catalog:`, as pnpm, Yarn and Bun do when they publish. What they could not replace stays. */
export function rewritten(manifest: JsonObject, dir: string, layout: Layout): JsonObject {
  const result: Record<string, unknown> = { ...manifest };
  for (const field of [...INSTALLED_FIELDS, 'devDependencies']) {
    if (!isObject(manifest[field])) continue;
    const pairs = stringEntries(manifest[field]).map(([name, was]) => [name, replaced(name, was, dir, layout) ?? was]);
    result[field] = Object.fromEntries(pairs);
  }
  return result;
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
  if (rest.startsWith('.')) return textOrEmpty(objectAt(resolve(dir, rest, 'package.json'))?.version) || undefined;
  const [, alias, range = ''] = /^(?:(.+)@)?(.*)/.exec(rest) ?? [];
  const version = members.get(alias ?? name)?.manifest.version;
  if (typeof version !== 'string') return undefined;
  const fixed = /^[*^~]?$/.test(range) ? range.replace('*', '') + version : range;
  return alias ? `npm:${alias}@${fixed}` : fixed;
}
