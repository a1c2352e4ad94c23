import { PlugproofError } from '@plugproof/core';
import { runProgram } from '../program.ts';
import type { ArtifactContext } from '../types.ts';
import { invocation } from './invocation.ts';
import type { Repository } from './repository.ts';

export interface Git {
  /** Throws `unavailable` when git fails. */
  run(args: readonly string[], input?: string): Promise<Buffer>;
  /** One line of output, or undefined when git's answer is no. */
  ask(args: readonly string[]): Promise<string | undefined>;
  /** Each changed, deleted or untracked file. */
  dirty(): Promise<string[]>;
}

export const fields = (output: Buffer): string[] => output.toString().split('\0').filter(Boolean);

const failed = (reason: string) => new PlugproofError('unavailable', `git could not read the repository: ${reason}`);

export async function openGit(repository: Repository, context: ArtifactContext): Promise<Git> {
  let filters: string[] = [];
  const start = (command: readonly string[], input?: string) => {
    const { args, env } = invocation(repository, context.env, filters);
    return runProgram('git', [...args, ...command], { ...context, cwd: repository.root, env }, input);
  };
  const run: Git['run'] = async (command, input) => {
    const { ok, stdout, stderr } = await start(command, input);
    if (!ok) throw failed(stderr.trim().split('\n')[0] ?? '');
    return stdout;
  };
  // Filters have names of the repository's choosing, so they must be listed before they can be switched off.
  const keys = fields(await run(['config', '--list', '--name-only', '-z']));
  if (!keys.includes('core.hookspath') || keys.lastIndexOf('core.excludesfile') !== keys.length - 1) {
    throw failed('it takes git 2.31 or later to do that safely');
  }
  filters = keys.filter((key) => key.startsWith('filter.'));
  if (filters.some((key) => key.includes('\ufffd'))) throw failed('the name of a filter is not UTF-8');
  return {
    run,
    ask: (command) => start(command).then(({ ok, stdout }) => (ok ? stdout.toString().trim() : undefined)),
    async dirty() {
      // Looking inside a submodule would bring in its configuration.
      const status = await run(['status', '--porcelain', '-z', '-uall', '--no-renames', '--ignore-submodules=dirty']);
      return [...new Set(fields(status).map((line) => line.slice(3)))].sort();
    },
  };
}
