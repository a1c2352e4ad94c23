import { PlugproofError } from '@plugproof/core';
import { runnerOptions, writablePath } from '@plugproof/engine/internal';
import { type Answered, askGoal, chatModel, planGoal, type Request } from '@plugproof/runner';
import { makeCalls } from './calls.ts';
import { type CommonOptions, withContext } from './context.ts';
import type { OutputOptions } from './outputs.ts';
import { askFile, destinationsOf, type RunResult, writeRun } from './run-outputs.ts';
import { loadConfig } from './settings/config.ts';
import { type ModelOptions, modelEndpoint } from './settings/model.ts';
import type { LaunchOptions } from './settings/options.ts';
import { resolveSettings } from './settings/settings.ts';

export interface AskOptions extends CommonOptions, LaunchOptions, OutputOptions, ModelOptions {
  readonly goal: string;
  /** How many times the model may plan, from 1 (the default) to 20. */
  readonly rounds?: number;
  /** Plan, but call no tool and write no report. */
  readonly dryRun?: boolean;
}

/** `request` is what the model planned. A dry run has nothing else. */
export type AskResult = { readonly request: Request } & (RunResult | { readonly report?: undefined });

const MAX_ROUNDS = 20;

/** Has a model plan a request for the goal, runs it, and writes one report. */
export const ask = (options: AskOptions): Promise<AskResult> =>
  withContext('ask', options, async (context) => {
    checkArguments(options);
    const { goal, rounds, dryRun } = options;
    const config = await loadConfig(options, context);
    const asked = destinationsOf(options, {}, [config.source?.file], context);
    if (!dryRun && asked.files.length === 0)
      writablePath(askFile(undefined, asked.stdout, context).name, context.cwd, 'the report');
    const endpoint = modelEndpoint(options, config, context);
    const keys = endpoint.key ? [endpoint.key] : [];
    context.audit.conceal?.(keys);

    const written = asked.files.map(({ path }) => path);
    const settings = await resolveSettings({ ...options, written }, context, config);
    const answered = await makeCalls(
      settings,
      context,
      undefined,
      async (given): Promise<Answered | { request: Request; report?: undefined }> => {
        const servers = { ...given, secrets: [...(given.secrets ?? []), ...keys] };
        const asking = { ...runnerOptions(context), model: chatModel(endpoint), rounds };
        return dryRun ? { request: await planGoal(goal, servers, asking) } : askGoal(goal, servers, asking);
      },
    );
    if (!answered.report) return answered;
    const files = asked.files.length > 0 ? asked.files : [askFile(answered.proposedFile, asked.stdout, context)];
    const stdout = asked.stdout === 'html' || asked.stdout === 'pdf' ? 'text' : asked.stdout;
    return { request: answered.request, ...(await writeRun(answered.report, { stdout, files }, context)) };
  });

function checkArguments({ goal, rounds = 1, dryRun, output = [] }: AskOptions): void {
  const refuse = (message: string) => new PlugproofError('usage', message);
  if (goal.trim() === '') throw refuse('ask needs a goal');
  if (!Number.isInteger(rounds) || rounds < 1 || rounds > MAX_ROUNDS)
    throw refuse(`--rounds must be from 1 to ${MAX_ROUNDS}`);
  if (dryRun && output.length > 0)
    throw refuse('--dry-run prints the plan and makes no report, so it takes no --output');
}
