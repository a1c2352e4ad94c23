import type { Decision, HostId, Launch, Variable } from '@plugproof/core';
import type { BackendName, Limits } from '@plugproof/sandbox-launch';

/** A flag is the user's consent. A file may have come with the target, so what it asks for needs approval. */
export type Origin = 'flag' | 'file';

export interface Grant<T> {
  readonly value: T;
  readonly from: Origin;
}

export type Calls = 'none' | 'read-only' | 'all' | readonly string[];

/** A file or folder of this machine that the user chose to show, at its own absolute path. */
export interface SharedPath {
  readonly path: string;
  readonly writable: boolean;
  /** A folder that is not writable is shown as a throw-away copy, which is. */
  readonly copied?: boolean;
}

export interface SandboxRequest {
  readonly backend: Grant<BackendName | 'auto'>;
  readonly image?: Grant<string>;
  readonly runtime?: string;
  readonly limits: Limits;
  readonly observe: boolean;
}

/** A server that someone wants started, and all that was asked for on its behalf. */
export interface ServerRequest<Text = string> {
  readonly target: string;
  readonly name: string;
  readonly hosts: readonly HostId[];
  readonly launch: Launch<Text>;
  readonly variables: readonly Variable[];
  readonly mounts: readonly string[];
  /** From `--mount`. Absent when there is none. */
  readonly sharedPaths?: readonly SharedPath[];
  /** Literal values. */
  readonly values: Readonly<Record<string, Text>>;
  /** Names to take from the caller's environment. */
  readonly secrets: readonly Grant<string>[];
  readonly allowHosts: readonly Grant<string>[];
  /** The paths outside the target that it would be shown. */
  readonly outsidePaths?: readonly Grant<string>[];
  readonly calls?: Grant<Calls>;
  /** What is called when `calls` is absent and no call can do harm. Default `read-only`. */
  readonly defaultCalls?: 'all';
  /** What `run`, `ask` and a scenario may call. */
  readonly allowedTools?: Grant<'all' | readonly string[]>;
  /** Why it must never start. */
  readonly objections: readonly string[];
}

export interface ServerPlan<Text = string>
  extends Omit<
    ServerRequest<Text>,
    'secrets' | 'allowHosts' | 'outsidePaths' | 'calls' | 'defaultCalls' | 'allowedTools' | 'objections'
  > {
  readonly secrets: readonly string[];
  /** The endpoints that it may reach; empty for no network. */
  readonly network: readonly string[];
  readonly calls: Calls;
  readonly allowedTools: 'all' | readonly string[];
  /** `all` was asked for where only named tools may be called. */
  readonly callsWithheld: boolean;
  readonly risk: 'low' | 'medium' | 'high';
  readonly decision: Decision;
  readonly reasons: readonly string[];
  /** The digest of its code and dependencies, once the plan is sealed. */
  readonly code?: string;
  readonly digest?: string;
}

export interface Plan {
  readonly formatVersion: 1;
  readonly digest?: string;
  readonly decision: Decision;
  readonly sandbox: {
    readonly backend: BackendName | 'auto';
    readonly image?: string;
    readonly runtime?: string;
    readonly limits: Limits;
    readonly observe: boolean;
  };
  readonly servers: readonly ServerPlan[];
}

const STRICTNESS: readonly Decision[] = ['allow', 'review', 'sandbox-required', 'deny'];

export const strictest = (servers: readonly Pick<ServerPlan, 'decision'>[]): Decision =>
  STRICTNESS.findLast((decision) => servers.some((server) => server.decision === decision)) ?? 'allow';
