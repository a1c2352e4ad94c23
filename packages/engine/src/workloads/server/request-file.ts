import { resolve } from 'node:path';
import { LIMITS, readBounded } from '@plugproof/core';
import { parseRequest, type Request, type RunnerOptions } from '@plugproof/runner';
import type { Context } from '../../context.ts';

export const readRequest = (file: string, { cwd }: Context): Promise<Request> =>
  parseRequest(readBounded(resolve(cwd, file), LIMITS.documentBytes, file), file);

export const runnerOptions = ({ audit, signal, now, progress }: Context): RunnerOptions => ({
  audit,
  signal,
  now,
  onStep: (message) => progress({ type: 'step', message }),
});
