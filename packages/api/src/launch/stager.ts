import { join } from 'node:path';
import {
  type InPlace,
  type Launcher,
  type Staging,
  stageCopy,
  stageInPlace,
  stageLauncher,
  stagePackage,
} from '@plugproof/artifact';
import type { Job } from '../job/job.ts';
import type { FoundTarget } from '../load.ts';

/** Stages each package, copy and launcher at most once, and removes them all at the end. */
export class Stager {
  readonly #job: Job;
  readonly #stagings = new Map<string, Promise<Staging>>();

  constructor(job: Job) {
    this.#job = job;
  }

  /** The clean install of a target's own npm package. */
  package({ source, candidate: { dir }, path }: FoundTarget): Promise<Staging> {
    return this.#once(`package ${path}`, `installing ${path}`, async () => {
      const { context } = this.#job;
      if (source.archive && source.kind !== 'mcpb' && dir === '')
        return stagePackage({ tarball: source.archive }, context);
      return stagePackage(
        { files: await source.packed(dir), folder: source.archive ? undefined : join(source.root, dir) },
        context,
      );
    });
  }

  /** The same, if a server has already needed it. */
  staged({ path }: FoundTarget): Promise<Staging> | undefined {
    return this.#stagings.get(`package ${path}`);
  }

  /** `bundle`: the files that `mcpb pack` takes, not those that git does. */
  copy(
    { source, candidate: { dir }, path }: FoundTarget,
    { bundle, installDependencies }: { bundle: boolean; installDependencies: boolean },
  ): Promise<Staging> {
    return this.#once(`copy ${bundle} ${installDependencies} ${path}`, `copying ${path}`, () =>
      stageCopy(bundle ? source.bundled(dir) : source.tree.below(dir), { installDependencies }, this.#job.context),
    );
  }

  launcher(launcher: Launcher): Promise<Staging> {
    const { spec, bin } = launcher.npm ?? {};
    return this.#once(`launcher ${spec} ${bin}`, `installing ${spec}`, () =>
      stageLauncher(launcher, this.#job.context),
    );
  }

  inPlace(input: InPlace): Promise<Staging> {
    return this.#once(JSON.stringify(input), 'finding its files', () =>
      stageInPlace({ ...input, exclude: this.#job.written }, this.#job.context),
    );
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
}
