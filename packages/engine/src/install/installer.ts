import { type Staged, type Staging, type StagingFailure, stageCopy } from '@plugproof/artifact';
import { ECOSYSTEMS, type InstallInput, type Platform, stageMounts } from '@plugproof/artifact/internal';
import type { Word } from '@plugproof/core/internal';
import type { Install, Workload, WorkloadCommand } from '@plugproof/policy/internal';
import type { Context } from '../context.ts';
import { locateInImage } from '../images/command.ts';
import type { PackageTarget } from '../resolve/load.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import type { LaunchSettings, Settings } from '../settings.ts';
import { locateLocalCode } from './local-code.ts';
import { sandboxPlatform } from './platform.ts';

/** A workload's code, in place. */
export interface Installed {
  readonly status: 'installed';
  /** One for each of its `installs`. */
  readonly parts: readonly Staged[];
  /** Those of `parts` that we made, and that are not a user's own folder. */
  readonly own?: readonly Staged[];
  /** What to execute. Absent for a remote server, and for a bin that an install script has yet to make. */
  readonly program?: Word;
}

export function locateProgram(command: WorkloadCommand, parts: readonly Staged[]): Word | StagingFailure {
  const image = parts.at(-1)?.image;
  if (image) return locateInImage(command, image);
  const { program } = command;
  if ('word' in program) return program.word;
  const link = parts.at(-1)?.binLink(program.bin);
  if (link) return [link];
  const chooser = parts.at(-1)?.root.includes('node_modules') ? 'npx' : 'its launcher';
  const reason = `the installed package has no bin${program.bin ? ` "${program.bin}"` : ` that ${chooser} would choose`}`;
  return { status: 'broken', reason, detail: [] };
}

/** Tells an ecosystem how the code will be run. */
export const installContext = ({ backend }: LaunchSettings['sandbox'], context: Context) => ({
  ...context,
  mountedReadOnly: !['none', 'custom'].includes(backend.value),
  inContainer: ['docker', 'podman'].includes(backend.value),
});

export interface InstallSettings extends Pick<Settings, 'launch'> {
  readonly targets: Pick<Settings['targets'], 'written'>;
}

/** Carries out each install at most once, so that what is launched is the very code that was digested. */
export class Installer implements AsyncDisposable {
  readonly #stagings = new Map<string, Promise<Staging>>();
  readonly #built = new Map<string, Staged>();
  readonly #targets: readonly ResolvedTarget[];
  readonly #settings: InstallSettings;
  readonly #context: Context;
  #platform?: Promise<Platform | undefined>;

  constructor(targets: readonly ResolvedTarget[], settings: InstallSettings, context: Context) {
    this.#targets = targets;
    this.#settings = settings;
    this.#context = context;
  }

  async install({ installs, command }: Workload): Promise<Installed | StagingFailure> {
    const unsupported = installs.find((install) => install.kind === 'unsupported');
    const parts: Staged[] = [];
    for (const staging of await Promise.all((unsupported ? [unsupported] : installs).map((each) => this.#once(each)))) {
      if (staging.status !== 'staged') return staging;
      parts.push(staging.staged);
    }
    const installed = {
      status: 'installed',
      parts,
      own: parts.filter((_, index) => installs[index]?.kind !== 'in-place'),
    } as const;
    const program = command && locateProgram(command, parts);
    if (!program || !('status' in program)) return { ...installed, program };
    return parts.at(-1)?.skippedScripts.length ? installed : program;
  }

  /** The archive of a target's own package that was installed, if one was. */
  async testedArchive(target: string, ecosystem: string): Promise<string | undefined> {
    for (const [key, pending] of this.#stagings) {
      const install: Install = JSON.parse(key);
      if (install.kind !== 'package' || install.target !== target || install.ecosystem !== ecosystem) continue;
      const staging = await pending;
      const staged = this.#built.get(key) ?? (staging.status === 'staged' ? staging.staged : undefined);
      if (staged?.tarball) return staged.tarball;
    }
    return undefined;
  }

  /** Notes what an install became once its source was built. */
  noteBuilt(install: Install, staged: Staged): void {
    this.#built.set(JSON.stringify(install), staged);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const results = await Promise.allSettled(this.#stagings.values());
    const stagings = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
    await Promise.all(stagings.map((staging) => staging.status === 'staged' && staging.staged.close()));
  }

  #once(install: Install): Promise<Staging> {
    const key = JSON.stringify(install);
    const staging = this.#stagings.get(key) ?? this.#carryOut(install);
    this.#stagings.set(key, staging);
    return staging;
  }

  async #carryOut(install: Install): Promise<Staging> {
    const context = this.#context;
    if (install.kind === 'unsupported') return { status: 'unsupported', reason: install.reason };
    if (install.kind === 'in-place')
      return stageMounts({ root: install.folder, mounts: install.mounts }, this.#settings.targets.written, context);
    this.#platform ??= sandboxPlatform(this.#settings.launch, context);
    const platform = await this.#platform;
    if (install.kind === 'copy') {
      context.progress({ type: 'step', message: `copying ${install.target}` });
      const { source, dir } = this.#package(install.target);
      const files = install.bundle ? source.bundled(dir) : source.tree.below(dir);
      const copy = await stageCopy(files, { ...install, platform }, context);
      // Claude Code installs a plugin's dependencies with their scripts off, so none is left to run.
      return copy.status === 'staged' ? { ...copy, staged: { ...copy.staged, skippedScripts: [] } } : copy;
    }
    const ecosystem = ECOSYSTEMS.find(({ id }) => id === install.ecosystem);
    if (!ecosystem) throw new Error(`the plan names an unknown ecosystem: ${install.ecosystem}`);
    const what = 'specs' in install ? (install.specs[0] ?? 'its dependencies') : install.target;
    context.progress({ type: 'step', message: `installing ${what}` });
    const input = await this.#inputOf(install);
    if ('status' in input) return input;
    return ecosystem.install(input, installContext(this.#settings.launch.sandbox, context), platform);
  }

  async #inputOf(install: Extract<Install, { ecosystem: string }>): Promise<InstallInput | StagingFailure> {
    if (install.kind === 'package') return { ...install, ...this.#package(install.target) };
    const { specs, runtime, local } = install;
    if (!local) return { specs, runtime };
    const base = await this.#once(local.base);
    return base.status === 'staged' ? { specs, runtime, local: locateLocalCode(local, base.staged) } : base;
  }

  #package(path: string): { source: PackageTarget['source']; dir: string } {
    const found = this.#targets.find((target) => target.path === path);
    if (found?.kind !== 'package') throw new Error(`the plan names a package that is no target: ${path}`);
    return { source: found.source, dir: found.candidate.dir };
  }
}
