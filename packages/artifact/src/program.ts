import { delimiter, isAbsolute } from 'node:path';
import { throwIfOutOfDescriptors } from '@plugproof/core/internal';
import { findProgram, trustedPath } from './find-program.ts';
import { throwIfAborted } from './scratch.ts';
import type { ArtifactContext } from './types.ts';

export interface ProgramResult {
  readonly ok: boolean;
  readonly stdout: Buffer;
  /** Or why it did not start or finish. */
  readonly stderr: string;
}

const TIME_LIMIT_MINUTES = 15;

/** Runs a tool such as git or npm to its end, with exactly the context's environment. Its failure is a result, not an error. */
export async function runProgram(
  name: string,
  args: readonly string[],
  context: ArtifactContext,
  input = '',
): Promise<ProgramResult> {
  const { execa } = await import('execa');
  throwIfAborted(context);
  const folders = trustedPath(context.env);
  const program = isAbsolute(name) ? name : findProgram(name, folders);
  if (!program) return { ok: false, stdout: Buffer.alloc(0), stderr: `${name} is not on the PATH` };
  const others = Object.entries(context.env).filter(([key]) => key.toUpperCase() !== 'PATH');
  const result = await execa(program, args, {
    cwd: context.cwd,
    env: { ...Object.fromEntries(others), PATH: folders.join(delimiter) },
    extendEnv: false,
    input,
    encoding: 'buffer',
    stripFinalNewline: false,
    reject: false,
    maxBuffer: 2 ** 29,
    timeout: TIME_LIMIT_MINUTES * 60_000,
    cancelSignal: context.signal,
    killSignal: 'SIGKILL',
  });
  throwIfAborted(context);
  throwIfOutOfDescriptors(result);
  const stderr = result.timedOut
    ? `${name} did not finish in ${TIME_LIMIT_MINUTES} minutes`
    : Buffer.from(result.stderr ?? []).toString() || (result.originalMessage ?? '');
  return { ok: !result.failed, stdout: Buffer.from(result.stdout ?? []), stderr };
}
