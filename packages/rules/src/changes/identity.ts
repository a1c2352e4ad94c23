import type { Change } from '@plugproof/core';

export const SCRATCH = /^(\/tmp|\/var\/tmp|\/dev\/shm|<tmp>|<data>|(~|<home>)\/\.cache)(?=\/|$)/;

/** Process ids, times, digests and the endings of temporary names differ on every run. */
export const steady = (text: string): string =>
  SCRATCH.exec(text)?.[0] ?? text.replace(/(?<=[-.])[A-Za-z0-9]{6}(?=\/|$)|[0-9a-f][0-9a-f-]{7,}|\d+/g, '*');

/**
 * A key that is equal for the same change on every run, so that a waiver keeps matching. It includes the new value, so
 * that the waiver does not cover the next change too. It leaves out the phase, which depends on timing.
 */
export function identityOf({ subject, name, kind, detail, action = '', after }: Change): string {
  if (subject === 'host') return JSON.stringify([subject, name, kind]);
  if (subject === 'script') return JSON.stringify([subject, name, kind, action]);
  if (subject === 'write') return JSON.stringify([subject, steady(name), kind]);
  if (subject === 'program' || subject === 'credential') return JSON.stringify([subject, name, kind, steady(action)]);
  return JSON.stringify([subject, name, kind, detail, after]);
}
