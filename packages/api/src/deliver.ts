import type { Report } from '@plugproof/core';
import { type Format, type RenderOptions, render } from '@plugproof/report';
import { type CommonOptions, withContext } from './context.ts';
import { type OutputFailure, type OutputOptions, planOutputs, writeOutputs } from './outputs.ts';
import { repositoryPlaces } from './repository-places.ts';

/** `color` and `width` apply to `stdout` only. */
export interface DeliverOptions extends OutputOptions, Pick<RenderOptions, 'color' | 'width' | 'verbose'> {}

export interface Delivery {
  readonly report: Report;
  /** What the caller should print. */
  readonly stdout: string | Uint8Array;
  readonly failures: readonly OutputFailure[];
}

/**
 * Runs a command and writes its report files. The files are checked before it starts. As long as `produce` passes
 * `common` on, they are no part of a target, and their writes join its audit session.
 */
export async function deliver(
  command: string,
  options: DeliverOptions & CommonOptions,
  produce: (common: CommonOptions & { readonly written?: readonly string[] }) => Promise<Report>,
): Promise<Delivery> {
  return withContext(command, options, async (context) => {
    const plan = planOutputs(options, context);
    const { cwd, env, signal, now, audit, progress } = context;
    const report = await produce({ cwd, env, signal, now, audit, onProgress: progress, written: options.output });
    const { color, width, verbose } = options;
    const as = async (format: Format, style: RenderOptions = {}) => {
      const placed = format === 'sarif' || format === 'github';
      const places = placed && repositoryPlaces(report, cwd);
      return render(report, format, { verbose, ...style, ...places });
    };
    const failures = await writeOutputs(plan, as, context);
    return { report, failures, stdout: await as(plan.stdout, { color, width }) };
  });
}
