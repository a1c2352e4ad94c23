// These are apart from the other options, which need the list of hosts, so that `serve` does not load that.
import type { Flags, Options } from './command.ts';

export const AUDIT_OPTIONS = {
  audit: { value: 'FILE', help: 'Append every launch, call, fetch and write to this log' },
  'audit-payloads': { help: 'Log the arguments and results of calls, not only their digests' },
} as const satisfies Options;

export const LOCK_OPTION = {
  lock: { value: 'FILE', help: 'The lock (default plugproof.lock)' },
} as const satisfies Options;

export const auditOptions = (flags: Flags<typeof AUDIT_OPTIONS>) => ({
  audit: flags.audit,
  auditPayloads: flags['audit-payloads'],
});
