import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { type Launcher, parseLauncher, type Staged, type Staging } from '@plugproof/artifact';
import { type BinLaunch, isObject, PLACES, PlugproofError, type StdioLaunch } from '@plugproof/core';
import { type Format, readDocument, type Server } from '@plugproof/manifest-schema';
import type { Examined } from '../job/examine.ts';
import type { Job } from '../job/job.ts';
import type { FoundTarget } from '../load.ts';
import type { Stager } from './stager.ts';

/** A server's code, in place, and the command that starts it there. */
export interface Ready extends Pick<StdioLaunch, 'command' | 'args' | 'cwd'> {
  readonly status: 'staged';
  /** The first is what `<package>` stands for. */
  readonly parts: readonly Staged[];
}

export type Prepared = Ready | Exclude<Staging, { status: 'staged' }>;

/** How a server's code gets into the sandbox. */
export interface Recipe {
  /** For the plan. */
  readonly mounts: readonly string[];
  /** Folders of the user's that are mounted as they are. */
  readonly exposed: readonly string[];
  /** Stages on the first call, so that what is launched is the very code that was digested. */
  prepare(): Promise<Prepared>;
}

interface Subject {
  readonly examined: Examined;
  readonly server: Server;
  readonly job: Job;
  readonly stager: Stager;
}

/** The folder that a command runs in, before any launcher adds its package. */
interface Base extends Omit<Recipe, 'prepare'> {
  stage(): Promise<Staging> | undefined;
}

const PLUGIN_FORMATS: readonly Format[] = ['codex', 'claude-code', 'agent-plugin', 'cursor', 'gemini', 'mcpb'];

export async function recipeFor(launch: StdioLaunch | BinLaunch, subject: Subject): Promise<Recipe> {
  const { examined, server, job, stager } = subject;
  const { found } = examined;
  const shipped = found.source && !(job.options.inPlace && found.source.kind === 'folder') ? found : undefined;
  if (launch.kind === 'bin' && shipped) {
    const prepare = async () => startBin([await stager.package(shipped)], { ...launch, cwd: PLACES.project });
    return { mounts: [`${PLACES.package} (a clean install)`], exposed: [], prepare };
  }
  const copied = PLUGIN_FORMATS.includes(server.format) ? shipped : undefined;
  const declared = launch.kind === 'bin' ? binInPlace(examined, launch) : launch;
  const stdio = copied ? declared : preferLocalBin(declared, folderOf(subject));
  const launcher = parseLauncher(stdio.command, stdio.args);
  const base = copied ? copyOf(copied, subject) : await workingFolder(stdio, launcher !== undefined, subject);
  return {
    mounts: [...base.mounts, ...(launcher?.npm ? [`${launcher.npm.spec} (a clean install)`] : [])],
    exposed: base.exposed,
    async prepare() {
      if (launcher) return viaLauncher(launcher, stdio.cwd, base, subject);
      const staging = (await base.stage()) ?? {
        status: 'unsupported',
        reason: 'its entry names no package that can be staged',
      };
      const { command, args, cwd } = stdio;
      return staging.status === 'staged' ? { status: 'staged', command, args, cwd, parts: [staging.staged] } : staging;
    },
  };
}

function copyOf(found: FoundTarget, { examined, server: { format }, stager }: Subject): Base {
  const bundle = format === 'mcpb' && found.source.kind === 'folder';
  const installDependencies = format === 'claude-code' && examined.target.packageJson !== undefined;
  return {
    mounts: [`${PLACES.package} (a copy of what ships)`],
    exposed: [],
    stage: () => stager.copy(found, { bundle, installDependencies }),
  };
}

async function workingFolder({ command, args }: StdioLaunch, launched: boolean, subject: Subject): Promise<Base> {
  const { examined, server, job, stager } = subject;
  // A registry entry is installed on a machine that has nothing of its repository.
  if (server.format === 'server-json') return { mounts: [], exposed: [], stage: () => undefined };
  const cwd = folderOf(subject);
  const place = (word: string) => word.replaceAll(PLACES.package, cwd);
  const staging = await stager.inPlace({
    cwd,
    command: place(command),
    args: args.map(place),
    declared: examined.found.source !== undefined || examined.found.from === 'file',
    optional: launched || server.format === 'client-config',
  });
  const exposed = staging.status === 'staged' ? staging.staged.mounts : [];
  const shown = (path: string) => {
    const near = relative(job.context.cwd, path);
    return near.startsWith('..') || isAbsolute(near) ? path : near || '.';
  };
  return { mounts: exposed.map(shown), exposed, stage: async () => staging };
}

function folderOf({ examined: { found }, job }: Subject): string {
  if (!found.source) return found.from === 'file' ? job.config.folder : job.context.cwd;
  const folder = join(found.source.root, found.candidate.dir);
  // A client keeps a project's configuration in a folder of its own, directly below the project.
  return found.source.kind === 'file' && /^\.(?:vscode|cursor|gemini|codex)$/.test(basename(folder))
    ? dirname(folder)
    : folder;
}

/** npx starts a bin that the project already has. */
function preferLocalBin(launch: StdioLaunch, folder: string): StdioLaunch {
  const npm = parseLauncher(launch.command, launch.args)?.npm;
  const command = npm && join(folder, 'node_modules/.bin', npm.bin ?? npm.spec);
  return command && existsSync(command) ? { ...launch, command, args: npm.args } : launch;
}

async function viaLauncher(
  launcher: Launcher,
  cwd: string,
  base: Base,
  { examined: { found }, job, stager }: Subject,
): Promise<Prepared> {
  const { npm, tool } = launcher;
  if (!npm)
    return {
      status: 'unsupported',
      reason: `plugproof cannot stage what ${tool} would fetch; install it, then gate its command after --`,
    };
  // The release that is being gated is not in any registry yet.
  const own = job.targets
    .filter((other) => other.source !== undefined)
    .find((other) => other.source === found.source && publishes(other, npm.spec));
  const stagings = await Promise.all([base.stage(), own ? stager.package(own) : stager.launcher(launcher)]);
  return startBin(
    stagings.filter((staging) => staging !== undefined),
    { ...npm, cwd },
  );
}

function publishes({ source, candidate }: FoundTarget, spec: string): boolean {
  const manifest =
    candidate.formats.includes('npm') && readDocument(source.tree.below(candidate.dir), 'package.json')?.value;
  return (
    isObject(manifest) &&
    [manifest.name, `${manifest.name}@${manifest.version}`, `${manifest.name}@latest`].includes(spec)
  );
}

function startBin(
  stagings: readonly Staging[],
  { bin, args, cwd }: { bin?: string; args: readonly string[]; cwd: string },
): Prepared {
  const parts: Staged[] = [];
  for (const staging of stagings) {
    if (staging.status !== 'staged') return staging;
    parts.push(staging.staged);
  }
  const command = parts.at(-1)?.binLink(bin);
  if (command) return { status: 'staged', command, args, cwd, parts };
  return {
    status: 'broken',
    reason: `the installed package has no bin${bin ? ` "${bin}"` : ' that npx would choose'}`,
    detail: [],
  };
}

function binInPlace({ target }: Examined, { bin, ...launch }: BinLaunch): StdioLaunch {
  const bins = target.packageJson?.bin;
  const file = isObject(bins) ? bins[bin] : bins;
  if (typeof file !== 'string') throw new PlugproofError('usage', `${target.name} has no bin "${bin}"`);
  // A fresh build has no execute bit until npm links it.
  const interpreter = /\.[cm]?js$/.test(file) ? ['node'] : [];
  const [command = '', ...args] = [...interpreter, `${PLACES.package}/${file.replace(/^\.\//, '')}`, ...launch.args];
  return { ...launch, kind: 'stdio', command, args, cwd: PLACES.project };
}
