import { orUndefined } from '../errors.ts';
import type { LaunchOptions } from '../types.ts';

const REPEAT_MS = 60_000;
const MAX_REMEMBERED = 1024;
const MAX_NAME = 253;

export type TellBlocked = (host: string, port?: number) => void;

/** Tells the caller of each attempt, but of the same one only once a minute. */
export function blockedTeller(onBlocked: LaunchOptions['onBlocked']): TellBlocked {
  if (!onBlocked) return () => {};
  const toldAt = new Map<string, number>();
  return (asked, port) => {
    // A process can ask for any bytes as a name.
    const host = asked.slice(0, MAX_NAME).replace(/[^\w.:-]/g, '?');
    const [key, now] = [`${host} ${port}`, performance.now()];
    if (now - (toldAt.get(key) ?? -Infinity) < REPEAT_MS) return;
    toldAt.delete(key);
    if (toldAt.size >= MAX_REMEMBERED) toldAt.delete(toldAt.keys().next().value ?? '');
    toldAt.set(key, now);
    orUndefined(() => onBlocked({ host, ...(port !== undefined && { port }) }));
  };
}
