import { resolve } from 'node:path';
import { LIMITS, readBounded } from '@plugproof/core';
import type { Request, RunnerOptions } from '@plugproof/runner';
import type { Context } from '../../context.ts';

/** The runner brings ajv, which a gate without a scenario never needs. */
export const loadRunner = () => import('@plugproof/runner');

export const readRequest = async (file: string, { cwd }: Context): Promise<Request> =>
  (await loadRunner()).parseRequest(readBounded(resolve(cwd, file), LIMITS.documentBytes, file), file);

export const runnerOptions = ({ audit, signal, now, progress }: Context): RunnerOptions => ({
  audit,
  signal,
  now,
  onStep: (message) => progress({ type: 'step', message }),
});
