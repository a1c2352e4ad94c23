import { AREAS, BACKENDS, type CheckOptions, HOST_IDS, type LaunchOptions } from '@plugproof/api';
import type { Flags, Options } from './command.ts';
import { numberOf, usageError } from './parse.ts';
import { prepareScreening, startScreening } from './screen.ts';

export { AUDIT_OPTIONS, auditOptions, LOCK_OPTION } from './file-options.ts';

export const CONFIG_OPTIONS = {
  config: { value: 'FILE', help: 'Use this configuration (default: plugproof.config.json, if there is one)' },
  'no-config': { help: 'Use no configuration' },
} as const satisfies Options;

export const PLAIN_FORMAT = {
  format: { value: 'NAME', choices: ['text', 'json'], help: 'The format (default text)' },
} as const satisfies Options;

export const HOST_OPTION = {
  host: { value: 'NAME', list: true, choices: HOST_IDS, help: 'Judge for these hosts' },
} as const satisfies Options;

export const CHECK_OPTIONS = {
  ...HOST_OPTION,
  only: { value: 'AREA', list: true, choices: AREAS, help: 'Report these areas only' },
  'fail-on': {
    value: 'LEVEL',
    choices: ['error', 'warning', 'change'],
    help: 'The least severity that fails; change also fails on any change since the older release',
  },
  'min-trust': { value: 'SCORE', help: 'Fail a target whose trust score (0-100) is lower' },
  baseline: { value: 'REPORT', help: 'Fail only on findings that this JSON report does not have' },
  since: { value: 'REF', help: 'Fail when content changed since this git ref and the version did not' },
  'as-version': { value: 'VERSION', help: 'The version that a release tool will give this release' },
  online: { help: 'Look up advisories, and contact the git hosts and image registries that files name' },
  installed: { help: "Take the plugins and servers that this user's hosts have installed" },
  shard: { value: 'I/N', help: 'Take the I-th of N equal shares of the targets' },
  ...CONFIG_OPTIONS,
} as const satisfies Options;

/** For every command that may start a server. */
export const LAUNCH_OPTIONS = {
  sandbox: { value: 'NAME', choices: BACKENDS, help: 'The backend' },
  image: { value: 'IMAGE', help: 'The container image, for docker and podman' },
  env: {
    value: 'NAME[=VALUE]',
    multiple: true,
    help: 'Give the server a value; a bare NAME passes a secret from your environment',
  },
  arg: { value: 'VALUE', multiple: true, help: "Add an argument to the server's command" },
  mount: {
    value: 'PATH[:rw]',
    multiple: true,
    help: 'Show the server this file or folder, at the same path; with :rw it may write there',
  },
  'no-guess': { help: 'Start a server only as declared, with no made-up variable or argument' },
  serves: { value: 'URL', help: 'The server speaks HTTP at this loopback URL, inside its sandbox' },
  bin: { value: 'NAME', help: 'The bin to start, when a package has several' },
  'allow-host': {
    value: 'HOST[:PORT]',
    list: true,
    help: 'Let the server reach this endpoint, or contact a URL in a manifest',
  },
  online: CHECK_OPTIONS.online,
  header: {
    value: 'NAME=VARIABLE',
    multiple: true,
    help: 'Send a header to a remote server; also "NAME: Bearer ${VARIABLE}"',
  },
  record: { value: 'FILE', help: 'Save the HTTP traffic with allowed hosts as HAR, with secrets removed' },
  replay: { value: 'FILE', help: 'Answer HTTP requests from this HAR file' },
  'request-values': { help: 'Report the values in HTTP requests, redacted, beside their names' },
  call: { value: 'NAMES', list: true, help: 'Tools to call, or all, read-only or none' },
  approve: { value: 'DIGEST', list: true, help: 'Approve a plan by its digest; an older release has its own' },
  'require-approval': { help: 'Start nothing without an approved digest' },
  'in-place': { help: 'Run the working tree, not a copy of what ships' },
  'no-observe': { help: 'Do not record what the server does' },
  timeout: { value: 'SECONDS', help: 'For start-up and for each request (default 60)' },
} as const satisfies Options;

export function configOptions(flags: Flags<typeof CONFIG_OPTIONS>): { config?: string | false } {
  if (flags.config !== undefined && flags['no-config'])
    throw usageError('--config and --no-config contradict each other');
  return { config: flags['no-config'] ? false : flags.config };
}

export const checkOptions = (flags: Flags<typeof CHECK_OPTIONS>): CheckOptions => ({
  ...configOptions(flags),
  hosts: flags.host,
  only: flags.only,
  failOn: flags['fail-on'],
  minTrust: numberOf('min-trust', flags['min-trust']),
  baseline: flags.baseline,
  since: flags.since,
  asVersion: flags['as-version'],
  online: flags.online,
  prepareScreening,
  startScreening,
  installed: flags.installed,
  shard: flags.shard === undefined ? undefined : shardOf(flags.shard),
});

export const launchOptions = (flags: Flags<typeof LAUNCH_OPTIONS>): LaunchOptions => ({
  sandbox: flags.sandbox,
  image: flags.image,
  serverEnv: flags.env,
  args: flags.arg,
  mounts: flags.mount,
  guess: !flags['no-guess'],
  serves: flags.serves,
  bin: flags.bin,
  allowHosts: flags['allow-host'],
  online: flags.online,
  headers: flags.header,
  record: flags.record,
  replay: flags.replay,
  requestValues: flags['request-values'],
  call: flags.call,
  approve: flags.approve,
  requireApproval: flags['require-approval'],
  inPlace: flags['in-place'],
  observe: !flags['no-observe'],
  timeout: numberOf('timeout', flags.timeout),
});

function shardOf(text: string): { index: number; count: number } {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (!index || !count) throw usageError(`--shard needs I/N, such as 1/4, not "${text}"`);
  return { index: Number(index), count: Number(count) };
}
