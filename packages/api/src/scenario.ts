import { resolve } from 'node:path';
import { LIMITS, type RunReport, readBounded } from '@plugproof/core';
import { parseRequest, type Request, type RunnerOptions, runRequest, type Servers } from '@plugproof/runner';
import type { Context } from './context.ts';

export const readRequest = (file: string, { cwd }: Pick<Context, 'cwd'>): Promise<Request> =>
  parseRequest(readBounded(resolve(cwd, file), LIMITS.documentBytes, file), file);

export const runnerOptions = ({ audit, signal, now, progress }: Context): RunnerOptions => ({
  audit,
  signal,
  now,
  onStep: (message) => progress({ type: 'step', message }),
});

/** Runs a request as a part of a gate, whose own report then holds the result. */
export async function runScenario(request: Request, sessions: Servers, context: Context): Promise<RunReport> {
  const report = await runRequest(request, sessions, runnerOptions(context));
  if (request.report?.file === undefined) return report;
  return {
    ...report,
    notes: [...report.notes, "report.file is not written: a scenario goes into the gate's own report."],
  };
}
