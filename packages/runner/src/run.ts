import type { RunReport } from '@plugproof/core';
import { plural, usage } from '@plugproof/core/internal';
import { notAllowed } from './catalog.ts';
import { Gathering } from './gathering.ts';
import { requestOf } from './request.ts';
import type { Request, RunnerOptions, Servers } from './types.ts';

/** Runs a request. One that is malformed or names an unknown server throws `usage` before any server is opened. */
export async function runRequest(request: Request, servers: Servers, options: RunnerOptions = {}): Promise<RunReport> {
  const checked = requestOf(request, 'the request');
  if (checked.hooks) throw usage('only a gate fires hooks', 'Pass the request to plugproof gate --scenario.');
  return runCalls(checked, servers, options);
}

/** Makes the calls of a request that has been checked. */
export async function runCalls(request: Request, servers: Servers, options: RunnerOptions): Promise<RunReport> {
  const { goal, gather, report = {} } = request;
  const gathering = new Gathering(servers, options, request.upstream !== undefined);
  const { catalog } = gathering;
  const unknown = gather.map((step) => catalog.unknownServer(step)).find((problem) => problem !== undefined);
  if (unknown) throw usage(unknown);

  // Half of a request could leave things worse than none of it, so one refused step stops them all.
  const refused = gather.filter((step) => !catalog.allows(catalog.serverOf(step), step.tool));
  if (refused.length === 0) await gathering.run(gather);
  else {
    for (const step of gather) {
      const skipped = { kind: 'skipped', reason: 'not sent, because another step was refused' } as const;
      gathering.omit(step, refused.includes(step) ? notAllowed(catalog.serverOf(step), step.tool) : skipped);
    }
  }

  const results = await gathering.results();
  const counted = `${results.claims.length} of ${plural(gather.length, 'step')} gave a result.`;
  const summary = report.summary === true ? counted : report.summary || undefined;
  const words = gathering.hide({ title: report.title ?? goal, goal, ...(summary && { summary }) });
  const notes =
    refused.length > 0 ? ['A tool is allowed by naming it with --call, or in allowedTools in the configuration.'] : [];
  return { formatVersion: 1, command: 'run', ...words, ...results, notes: [...notes, ...gathering.notes] };
}
