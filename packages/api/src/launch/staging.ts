import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import {
  type Launcher,
  parseLauncher,
  type Staged,
  type Staging,
  stageCopy,
  stageInPlace,
  stageLauncher,
  stagePackage,
} from '@plugproof/artifact';
import { type BinLaunch, isObject, PLACES, PlugproofError, type StdioLaunch } from '@plugproof/core';
import { readDocument, type Server } from '@plugproof/manifest-schema';
import type { Examined } from '../job/examine.ts';
import type { Job } from '../job/job.ts';
import type { FoundTarget } from '../load.ts';

/** A server's code, in place, and the command that starts it there. */
export interface Ready {
  readonly status: 'staged';
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** The first is what `<package>` stands for. */
  readonly parts: readonly Staged[];
}

export type Prepared = Ready | Exclude<Staging, { status: 'staged' }>;

export interface Recipe {
  /** For the plan. */
  readonly mounts: readonly string[];
  /** Folders of the user's that are mounted as they are. */
  readonly exposed: readonly string[];
  /** Stages on the first call, so that what is launched is the very code that was digested. */
  prepare(): Promise<Prepared>;
}

const PLUGIN_FORMATS = ['codex', 'claude-code', 'agent-plugin', 'cursor', 'gemini', 'mcpb'];

/** Stages each package, copy and launcher at most once, and removes them all at the end. */
export class Stager {
  readonly #job: Job;
  readonly #written: readonly string[];
  readonly #stagings = new Map<string, Promise<Staging>>();

  /** `written`: the files that this run writes, which are no part of any server's code. */
  constructor(job: Job, written: readonly string[]) {
    this.#job = job;
    this.#written = written.map((file) => resolve(job.context.cwd, file));
  }

  async recipeFor(examined: Examined, server: Server, launch: StdioLaunch | BinLaunch): Promise<Recipe> {
    const { found } = examined;
    if (launch.kind === 'bin' && found.source && !this.#inPlace(found)) {
      const prepare = async () => startBin([await this.package(found)], launch.bin, launch.args, PLACES.project);
      return { mounts: [`${PLACES.package} (a clean install)`], exposed: [], prepare };
    }
    const stdio = launch.kind === 'bin' ? binInPlace(examined, launch) : launch;
    const copied = found.source !== undefined && PLUGIN_FORMATS.includes(server.format) && !this.#inPlace(found);
    const folder = this.#folderOf(examined);
    const launcher = parseLauncher(stdio.command, stdio.args);
    const local = !copied && launcher?.npm && join(folder, 'node_modules/.bin', launcher.npm.bin ?? launcher.npm.spec);
    // npx prefers a bin that the project already has.
    const direct =
      local && existsSync(local) ? { ...stdio, command: local, args: launcher.npm?.args ?? [] } : undefined;
    const placed =
      copied || server.format === 'server-json'
        ? undefined
        : await this.#inFolder(folder, direct ?? stdio, {
            declared: found.source !== undefined || found.from === 'file',
            optional: launcher !== undefined || server.format === 'client-config',
          });
    const exposed = placed?.status === 'staged' ? placed.staged.mounts : [];
    const base = async () => (copied && found.source ? this.#copy(found, examined, server) : placed);
    const shown = exposed.map((path) => shownPath(path, this.#job.context.cwd));
    return {
      mounts: [
        ...(copied ? [`${PLACES.package} (a copy of what ships)`] : shown),
        ...(launcher?.npm && !direct ? [`${launcher.npm.spec} (a clean install)`] : []),
      ],
      exposed,
      prepare: async () => {
        if (launcher && !direct) return this.#viaLauncher(examined, launcher, stdio, base);
        const staging = (await base()) ?? {
          status: 'unsupported',
          reason: 'its entry names no package that can be staged',
        };
        const { command, args, cwd } = direct ?? stdio;
        return staging.status === 'staged'
          ? { status: 'staged', command, args, cwd, parts: [staging.staged] }
          : staging;
      },
    };
  }

  /** The clean install of a target's own npm package. */
  package(found: FoundTarget): Promise<Staging> {
    const { source, candidate, path } = found;
    return this.#once(`package ${path}`, `installing ${path}`, async () =>
      source.archive && source.kind !== 'mcpb' && candidate.dir === ''
        ? stagePackage({ tarball: source.archive }, this.#job.context)
        : stagePackage(
            {
              files: await source.packed(candidate.dir),
              folder: source.archive ? undefined : join(source.root, candidate.dir),
            },
            this.#job.context,
          ),
    );
  }

  /** The same, if a server has already needed it. */
  staged({ path }: FoundTarget): Promise<Staging> | undefined {
    return this.#stagings.get(`package ${path}`);
  }

  async close(): Promise<void> {
    const results = await Promise.allSettled(this.#stagings.values());
    await Promise.all(
      results.map(
        (result) => result.status === 'fulfilled' && result.value.status === 'staged' && result.value.staged.close(),
      ),
    );
  }

  #once(key: string, message: string, stage: () => Promise<Staging>): Promise<Staging> {
    let staging = this.#stagings.get(key);
    if (!staging) {
      this.#job.context.progress({ type: 'step', message });
      staging = stage();
      this.#stagings.set(key, staging);
    }
    return staging;
  }

  #inPlace(found: FoundTarget): boolean {
    return this.#job.options.inPlace === true && found.source.kind === 'folder';
  }

  #folderOf({ found }: Examined): string {
    if (found.source) {
      const folder = join(found.source.root, found.candidate.dir);
      // A client keeps a project's configuration in a folder of its own, directly below the project.
      return found.source.kind === 'file' && /^\.(?:vscode|cursor|gemini|codex)$/.test(basename(folder))
        ? dirname(folder)
        : folder;
    }
    return found.from === 'file' ? this.#job.config.folder : this.#job.context.cwd;
  }

  #inFolder(
    folder: string,
    { command, args }: StdioLaunch,
    trust: { declared: boolean; optional: boolean },
  ): Promise<Staging> {
    const [program = '', ...rest] = [command, ...args].map((word) => word.replaceAll(PLACES.package, folder));
    return this.#once(JSON.stringify([folder, program, rest]), 'finding its files', () =>
      stageInPlace({ cwd: folder, command: program, args: rest, exclude: this.#written, ...trust }, this.#job.context),
    );
  }

  #copy({ source, candidate, path }: FoundTarget, { target }: Examined, { format }: Server): Promise<Staging> {
    const bundle = format === 'mcpb' && source.kind === 'folder';
    const installDependencies = format === 'claude-code' && target.packageJson !== undefined;
    return this.#once(`copy ${bundle} ${installDependencies} ${path}`, `copying ${path}`, () =>
      stageCopy(bundle ? source.bundled(candidate.dir) : target.files, { installDependencies }, this.#job.context),
    );
  }

  async #viaLauncher(
    { found }: Examined,
    launcher: Launcher,
    { cwd }: StdioLaunch,
    base: () => Promise<Staging | undefined>,
  ): Promise<Prepared> {
    const { npm } = launcher;
    if (!npm)
      return {
        status: 'unsupported',
        reason: `plugproof cannot stage what ${launcher.tool} would fetch; install it, then gate its command after --`,
      };
    // The release that is being gated is not in any registry yet.
    const own = [found, ...this.#job.targets].find(
      (other): other is FoundTarget =>
        other.source !== undefined && other.source === found.source && publishes(other, npm.spec),
    );
    const installed = own
      ? this.package(own)
      : this.#once(`npx ${npm.spec} ${npm.bin}`, `installing ${npm.spec}`, () =>
          stageLauncher(launcher, this.#job.context),
        );
    const stagings = await Promise.all([base(), installed]);
    return startBin(
      stagings.filter((staging) => staging !== undefined),
      npm.bin,
      npm.args,
      cwd,
    );
  }
}

function publishes({ source, candidate }: FoundTarget, spec: string): boolean {
  const manifest = candidate.formats.includes('npm')
    ? readDocument(source.tree.below(candidate.dir), 'package.json')?.value
    : undefined;
  return (
    isObject(manifest) &&
    [manifest.name, `${manifest.name}@${manifest.version}`, `${manifest.name}@latest`].includes(spec)
  );
}

function startBin(
  stagings: readonly Staging[],
  bin: string | undefined,
  args: readonly string[],
  cwd: string,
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
  const file = typeof bins === 'string' ? bins : (bins as Record<string, unknown> | undefined)?.[bin];
  if (typeof file !== 'string') throw new PlugproofError('usage', `${target.name} has no bin "${bin}"`);
  // A fresh build has no execute bit until npm links it.
  const [command = '', ...args] = [
    ...(/\.[cm]?js$/.test(file) ? ['node'] : []),
    `${PLACES.package}/${file.replace(/^\.\//, '')}`,
    ...launch.args,
  ];
  return { ...launch, kind: 'stdio', command, args, cwd: PLACES.project };
}

function shownPath(path: string, cwd: string): string {
  const near = relative(cwd, path);
  return near.startsWith('..') || isAbsolute(near) ? path : near || '.';
}
