import { delimiter } from 'node:path';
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

interface ProgramInput {
  readonly input?: string;
  /** Opens a channel on which a Node program can ask questions. If this throws, the program is stopped. */
  answer?(name: string, question: never): unknown;
}

interface Question {
  /** Absent when the program does not wait for the answer. */
  readonly id?: number;
  readonly name: string;
  readonly question: never;
}

const TIME_LIMIT_MINUTES = 15;

/** Runs git or npm to its end, with exactly the context's environment. Its failure is a result, not an error. */
export async function runProgram(
  name: 'git' | 'npm',
  args: readonly string[],
  context: ArtifactContext,
  { input = '', answer }: ProgramInput = {},
): Promise<ProgramResult> {
  const { execa } = await import('execa');
  throwIfAborted(context);
  const folders = trustedPath(context.env);
  const program = findProgram(name, folders);
  if (!program) return { ok: false, stdout: Buffer.alloc(0), stderr: `${name} is not on the PATH` };
  const others = Object.entries(context.env).filter(([key]) => key.toUpperCase() !== 'PATH');
  const child = execa(program, args, {
    cwd: context.cwd,
    env: { ...Object.fromEntries(others), PATH: folders.join(delimiter) },
    extendEnv: false,
    input,
    ipc: answer !== undefined,
    serialization: 'json',
    buffer: { ipc: false },
    encoding: 'buffer',
    stripFinalNewline: false,
    reject: false,
    maxBuffer: 2 ** 29,
    timeout: TIME_LIMIT_MINUTES * 60_000,
    cancelSignal: context.signal,
    killSignal: 'SIGKILL',
  });
  const replies: Promise<void>[] = [];
  const errors: unknown[] = [];
  const reply = async ({ id, name, question }: Question) => {
    const answered = await answer?.(name, question);
    // The program may have ended meanwhile, and its result says why.
    if (id !== undefined) child.send({ id, answer: answered }, () => {});
  };
  const stop = (error: unknown) => {
    errors.push(error);
    child.kill('SIGKILL');
  };
  if (answer) child.on('message', (message) => replies.push(reply(message as Question).catch(stop)));
  const result = await child;
  await Promise.all(replies);
  throwIfAborted(context);
  if (errors.length > 0) throw errors[0];
  throwIfOutOfDescriptors(result);
  const stderr = result.timedOut
    ? `${name} did not finish in ${TIME_LIMIT_MINUTES} minutes`
    : Buffer.from(result.stderr ?? []).toString() || (result.originalMessage ?? '');
  return { ok: !result.failed, stdout: Buffer.from(result.stdout ?? []), stderr };
}
