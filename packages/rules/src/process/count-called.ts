import type { ServerReport } from '@plugproof/core';

/** How many of the listed tools were sent a call. `alsoCalled` is those that a scenario called. */
export function countCalled(
  { tools, calls = [] }: Pick<ServerReport, 'tools' | 'calls'>,
  alsoCalled: readonly string[],
): number {
  const made = calls.filter(({ kind, code }) => kind === 'tool' && code !== 'not-called');
  const called = new Set([...made.map(({ name }) => name), ...alsoCalled]);
  return tools.filter(({ name }) => called.has(name)).length;
}
