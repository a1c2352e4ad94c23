import { AREAS, type Area, HOST_IDS, type HostId, PlugproofError } from '@plugproof/core';
import type { Screening } from '@plugproof/engine/internal';
import type { ConfigServer } from '@plugproof/manifest-schema';
import { BACKEND_NAMES as BACKENDS } from '@plugproof/manifest-schema/internal';

export { BACKENDS };

export interface ConfigOptions {
  /** A file, or false for none. Default: `plugproof.config.json` in `cwd`, if there is one. */
  readonly config?: string | false;
}

export interface TargetOptions extends ConfigOptions {
  /** Folders, files, archives, `npm:` names and URLs. Default: the configuration's, else `.`. */
  readonly targets?: readonly string[];
  /** Any stdio server, named `main`. */
  readonly command?: readonly string[];
  /** Servers given directly, in place of the configuration's. */
  readonly servers?: Readonly<Record<string, ConfigServer>>;
  readonly hosts?: readonly HostId[];
  readonly bin?: string;
  readonly installed?: boolean;
  /** Files that the caller will write, such as reports. They are no part of a server's code or a release. */
  readonly written?: readonly string[];
  /** `index` counts from 1. */
  readonly shard?: { readonly index: number; readonly count: number };
}

export interface CheckOptions extends TargetOptions {
  readonly only?: readonly Area[];
  /** `change` also fails on any change since the older release. */
  readonly failOn?: 'error' | 'warning' | 'change';
  readonly minTrust?: number;
  /** A saved report whose findings do not count. */
  readonly baseline?: string;
  /** A git ref. */
  readonly since?: string;
  /** The version that a release tool will give this release, in place of its placeholder. */
  readonly asVersion?: string;
  readonly online?: boolean;
  /** Speeds up a large repository: call `screenFiles` with this on a worker thread, and give back a way to stop it. */
  readonly startScreening?: (screening: Screening) => () => void;
  /** Called as soon as a folder turns out to be large, so that the thread can start while it is being listed. */
  readonly prepareScreening?: () => void;
}

/** What is passed here is the caller's consent, as a typed flag is. */
export interface LaunchOptions extends TargetOptions {
  readonly sandbox?: (typeof BACKENDS)[number];
  readonly image?: string;
  /** `NAME=VALUE` for a literal; `NAME` for a secret from `env`. */
  readonly serverEnv?: readonly string[];
  readonly args?: readonly string[];
  /** The loopback URL at which a local server serves HTTP. */
  readonly serves?: string;
  readonly allowHosts?: readonly string[];
  /** Contact the image registries and git hosts that files name. */
  readonly online?: boolean;
  /** `NAME=VARIABLE`, or `NAME: text with ${VARIABLE}`. */
  readonly headers?: readonly string[];
  /** Tool names, or `['all']`, `['read-only']` or `['none']`. */
  readonly call?: readonly string[];
  /** The digest of each plan, in any order. An older release that is gated has a plan of its own. */
  readonly approve?: string | readonly string[];
  readonly requireApproval?: boolean;
  readonly inPlace?: boolean;
  /** False: start a server only as declared, with no made-up variable or argument. */
  readonly guess?: boolean;
  /** `PATH` or `PATH:rw`: a file or folder that the server sees, at the same path. */
  readonly mounts?: readonly string[];
  readonly observe?: boolean;
  /** Save the HTTP traffic with allowed hosts in this HAR file, with secrets removed. */
  readonly record?: string;
  /** Answer HTTP requests from this HAR file. */
  readonly replay?: string;
  /** Report the values in HTTP requests, redacted, beside their names. */
  readonly requestValues?: boolean;
  /** Send every protocol message, redacted, to `onProgress`. */
  readonly transcript?: boolean;
  /** Seconds. */
  readonly timeout?: number;
}

/** The options of any command. */
export interface AnyOptions extends CheckOptions, LaunchOptions {
  readonly locked?: boolean;
}

const MAX_TIMEOUT_SECONDS = 86_400;

export const LOOPBACK_URL = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\]):\d+(\/|$)/;

export const nothingToCompare = () =>
  new PlugproofError('usage', '--fail-on change needs a release to compare with: use diff, or gate --against');

/** Refuses a bad option before anything starts. */
export function validateOptions(options: AnyOptions): void {
  const { minTrust, timeout, shard, approve, hosts, only, sandbox, call, command, serves } = options;
  const expect = (holds: boolean, message: string) => {
    if (!holds) throw new PlugproofError('usage', message);
  };
  const among = (flag: string, values: readonly string[] | undefined, known: readonly string[]) => {
    for (const value of values ?? [])
      expect(known.includes(value), `${flag} cannot be "${value}"; it takes ${known.join(', ')}`);
  };
  among('--host', hosts, HOST_IDS);
  among('--only', only, AREAS);
  among('--sandbox', sandbox && [sandbox], BACKENDS);
  expect(
    minTrust === undefined || (minTrust >= 0 && minTrust <= 100),
    `--min-trust must be from 0 to 100, not ${minTrust}`,
  );
  expect(
    timeout === undefined || (timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS),
    `--timeout must be above 0 and at most ${MAX_TIMEOUT_SECONDS} seconds, not ${timeout}`,
  );
  expect(
    !shard ||
      (Number.isInteger(shard.index) &&
        Number.isInteger(shard.count) &&
        shard.index >= 1 &&
        shard.index <= shard.count),
    `--shard I/N needs I from 1 to N, not ${shard?.index}/${shard?.count}`,
  );
  expect(
    [approve ?? []].flat().every((digest) => /^(sha256:)?[0-9a-f]{64}$/.test(digest)),
    '--approve needs the whole digest that `plugproof plan` prints',
  );
  expect(
    !call || call.length < 2 || !call.some((name) => ['all', 'none', 'read-only'].includes(name)),
    '--call takes tool names, or one of all, read-only and none',
  );
  expect(!command || Boolean(command[0]), 'the command is empty');
  expect(
    serves === undefined || LOOPBACK_URL.test(serves),
    '--serves takes a loopback URL with a port, such as http://localhost:3000/mcp',
  );
}
