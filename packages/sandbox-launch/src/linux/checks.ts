import { SandboxError } from '../errors.ts';
import { field, parseMounts } from './proc.ts';

/** What is claimed, and whether it holds. A string says what was found instead. */
export type BoundaryCheck = readonly [claim: string, holds: boolean | string];

export function requireAll(checks: readonly BoundaryCheck[]): string[] {
  const failed = checks.filter(([, holds]) => holds !== true);
  if (failed.length === 0) return checks.map(([claim]) => claim);
  const list = failed.map(([claim, found]) => (found ? `${claim} (found ${found})` : claim)).join(', ');
  throw new SandboxError('not-verified', `the boundary failed these checks: ${list}`);
}

export const noneOf = (found: readonly (string | number)[]): true | string =>
  found.length === 0 || found.slice(0, 3).join(', ');

/** Tunnel drivers put one device, down and without an address, in every network namespace. */
const INERT_DEVICE = /^(lo|(tunl|sit|gre|gretap|erspan|ip6tnl|ip6gre|ip_vti|ip6_vti)0)$/;

/**
 * bubblewrap and setpriv can drop from the bounding set only the capabilities that it was compiled with, so those above number 36,
 * newer than Linux 3.10, may stay there. "No new privileges", which is checked too, keeps them from being gained.
 */
const hasNoCapabilities = (status: string | undefined): boolean =>
  ['CapEff', 'CapPrm'].every((name) => /^0+$/.test(field(status, name))) &&
  /^[\da-f]*[02468ace]0{9}$/.test(field(status, 'CapBnd'));

export interface ProcFiles {
  readonly status: string | undefined;
  readonly netDev: string | undefined;
  readonly mountinfo: string | undefined;
}

/** The checks that every Linux boundary must pass, from the kernel's own files about the waiting process. */
export function kernelChecks(
  facts: ProcFiles,
  mayBeWritable: (target: string) => boolean,
  hasWritableMounts = false,
): BoundaryCheck[] {
  const devices = facts.netDev?.match(/[^\s:]+(?=:)/g) ?? [];
  const mounts = new Map(parseMounts(facts.mountinfo ?? '').map((mount) => [mount.target, mount]));
  const writable = [...mounts.values()].filter(({ options }) => !options.includes('ro')).map(({ target }) => target);
  return [
    ['no capabilities', hasNoCapabilities(facts.status)],
    ['no new privileges', field(facts.status, 'NoNewPrivs') === '1'],
    ['loopback only', devices.length > 0 && noneOf(devices.filter((name) => !INERT_DEVICE.test(name)))],
    [
      `read-only but for scratch${hasWritableMounts ? ' and the writable mounts' : ''}`,
      mounts.has('/') && noneOf(writable.filter((target) => !mayBeWritable(target))),
    ],
  ];
}
