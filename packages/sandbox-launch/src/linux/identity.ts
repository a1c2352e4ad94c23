import { SANDBOX_ID } from '../defaults.ts';
import { field, readProc, statusOf } from './proc.ts';

export interface UserIdentity {
  /** We are root, so the sandbox is built by another user. Mapping root to another number would only rename it. */
  readonly drops: boolean;
  /** We may mount and enter namespaces without a user namespace. */
  readonly privileged: boolean;
  /** Our root is an ordinary user outside, as in a rootless container with a single id. */
  readonly rootIsMapped: boolean;
}

const CAP_SYS_ADMIN = 1n << 21n;

export function currentIdentity(): UserIdentity {
  if (process.geteuid?.() !== 0) return { drops: false, privileged: false, rootIsMapped: false };
  const ranges = (readProc('/proc/self/uid_map') ?? '0 0 4294967295')
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  return {
    drops: ranges.some(([first = 0, , count = 0]) => first <= SANDBOX_ID && SANDBOX_ID < first + count),
    privileged: (BigInt(`0x0${field(statusOf('self'), 'CapEff')}`) & CAP_SYS_ADMIN) !== 0n,
    rootIsMapped: ranges.some(([inside, outside]) => inside === 0 && outside !== 0),
  };
}
