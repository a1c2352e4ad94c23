import type { Limits, Scratch } from './types.ts';

const MIB = 1024 * 1024;

/** `processes` counts threads too. `scratchBytes` holds for each scratch folder. */
export const DEFAULT_LIMITS: Limits = { memoryBytes: 1024 * MIB, processes: 256, scratchBytes: 128 * MIB, cpus: 4 };

export const DEFAULT_IMAGE =
  'docker.io/library/node:22-bookworm-slim@sha256:6c74791e557ce11fc957704f6d4fe134a7bc8d6f5ca4403205b2966bd488f6b3';

/** The user and group of a confined process. No common distribution gives it to an account. */
export const SANDBOX_ID = 65532;
export const HOSTNAME = 'sandbox';
export const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin';

/** Empty files take no space, so their number has a cap of its own. */
export const MAX_SCRATCH_FILES = 50_000;

/** Scratch folders of a backend that has its own file tree. */
export function privateScratch(mounts: readonly string[]): Scratch {
  return {
    home: `/home/${HOSTNAME}`,
    tmp: mounts.includes('/tmp') ? '/var/tmp' : '/tmp',
    work: mounts.includes('/scratch') ? '/var/scratch' : '/scratch',
  };
}

export const PERL = '/usr/bin/perl';
