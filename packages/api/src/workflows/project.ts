import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ancestors, findWorkspace, readOptional, wayTo } from '@plugproof/artifact/internal';
import { isObject, valueAt } from '@plugproof/core';
import { type Context, isWithin, loadTargets } from '@plugproof/engine/internal';
import { readDocument, type Target } from '@plugproof/manifest-schema';
import { readVersions } from '@plugproof/metadata-sync';
import { hasBlankVersion, releasable, releaseToolsIn, toolFolderOf } from '@plugproof/metadata-sync/internal';
import { type NodeProject, nodeProject } from './node.ts';

/** What a workflow has to know of a repository. Folders are from its root. */
export interface Project {
  /** Where plugproof runs. */
  readonly folder: string;
  readonly node: readonly NodeProject[];
  /** The file that names a Node new enough for plugproof, if one does. */
  readonly nodeVersionFile?: string;
  readonly python: readonly { readonly folder: string; readonly locked: boolean }[];
  readonly publishes: { readonly npm: boolean; readonly python: boolean };
  /** A version is a blank, or is left behind by semantic-release, so the tag has to give it. */
  readonly versionFromTag: boolean;
  /** A release tool is set up, which may tag and publish by itself. */
  readonly hasReleaseTool: boolean;
  /** The libraries of a workspace that a published server needs, and that are no servers themselves. */
  readonly libraries: readonly string[];
  readonly submodules: boolean;
  readonly isEmpty: boolean;
}

/** Reads the packages at and below the working folder. A plugin is not built, since hosts install it as it is committed. */
export async function readProject(
  root: string,
  isIgnored: (dir: string) => boolean,
  context: Context,
): Promise<Project> {
  const targets = await readTargets(isIgnored, context);
  const foldersOf = (...formats: Target['formats']) =>
    targets
      .filter((target) => formats.some((format) => target.formats.includes(format)))
      .map(({ dir }) => join(context.cwd, dir));
  const upTo = (folder: string) => [...ancestors(folder)].filter((above) => isWithin(root, above));
  const nearest = (folder: string, file: string) => upTo(folder).find((above) => existsSync(join(above, file)));

  // A server that no manifest names is started by a command in the configuration, and needs its build all the same.
  const bare = targets.every(({ formats }) => formats.every((format) => ['project', 'client-config'].includes(format)));
  const having = (file: string) => (bare && existsSync(join(context.cwd, file)) ? [context.cwd] : []);
  const members = [...foldersOf('npm', 'mcpb'), ...having('package.json')].flatMap(
    (folder) => nearest(folder, 'package.json') ?? [],
  );
  const rootOf = (member: string) => findWorkspace(member)?.root ?? member;
  const pythons = [...foldersOf('python'), ...having('pyproject.toml')];
  const versionFile = upTo(context.cwd)
    .flatMap((folder) => [join(folder, '.nvmrc'), join(folder, '.node-version')])
    .find((file) => existsSync(file));
  // plugproof's action runs on the same Node.
  const isNewEnough =
    versionFile && /^v?(?:20(?:\.(?:19|[2-9]\d)\b|\s*$)|2[2-9]|[3-9]\d)/.test(readOptional(versionFile) ?? '');
  const tools = targets[0] ? releaseToolsIn(toolFolderOf(targets[0].tree)) : [];
  const lagsBehindTags = (target: Target) =>
    tools.some(({ coming }) => coming(releasable(target))?.by === 'semantic-release') && readVersions(target).source;
  const published = targets.filter(({ formats, packageJson }) => formats.includes('npm') && !packageJson?.private);
  return {
    folder: wayTo(root, context.cwd),
    node: [...new Set(members.map(rootOf))].map((home) =>
      nodeProject(root, home, [...new Set(members.filter((member) => rootOf(member) === home))]),
    ),
    nodeVersionFile: isNewEnough ? wayTo(root, versionFile) : undefined,
    python: pythons.map((folder) => ({
      folder: wayTo(root, folder),
      locked: nearest(folder, 'uv.lock') !== undefined,
    })),
    publishes: {
      npm: published.length > 0,
      python: foldersOf('python').length > 0,
    },
    versionFromTag: targets.some((target) => hasBlankVersion(target) || lagsBehindTags(target)),
    hasReleaseTool: tools.length > 0,
    libraries: [...new Set(published.flatMap(siblingsNeeded))].filter((name) =>
      published.every(({ packageJson }) => packageJson?.name !== name),
    ),
    submodules: existsSync(join(root, '.gitmodules')),
    isEmpty: targets.length === 0,
  };
}

/** The dependencies of a package that are in its own repository. */
const siblingsNeeded = ({ packageJson, tree }: Target): string[] =>
  tree.files
    .filter(({ path }) => path.endsWith('/package.json'))
    .map(({ path }) => String(valueAt(readDocument(tree, path)?.value, '/name')))
    .filter((name) => isObject(packageJson?.dependencies) && Object.hasOwn(packageJson.dependencies, name));

async function readTargets(isIgnored: (dir: string) => boolean, context: Context): Promise<Target[]> {
  const loaded = await loadTargets(['.'], { lenient: true }, context);
  try {
    const targets: Target[] = [];
    for (const { candidate, read } of loaded.targets) if (!isIgnored(candidate.dir)) targets.push(await read());
    return targets;
  } finally {
    await loaded.close();
  }
}
