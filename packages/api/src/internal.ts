// What the CLI needs beside the public API. Nothing here is covered by the promise of compatibility.
import { type CommonOptions, withContext } from './context.ts';
import type { GateOptions, GateResult } from './gate.ts';

export { HOST_NAMES, reasonOf, suggest } from '@plugproof/core';
export { plural, shellWord } from '@plugproof/core/internal';
export type { GateResult };

/** `gate`, for a caller that prints the report even when the evidence or the tarball could not be written. */
export const gateAndReport = (options: GateOptions & CommonOptions): Promise<GateResult> =>
  withContext('gate', options, async (context) => (await import('./gate.ts')).gateWithOptions(options, context));
