import type { JsonObject } from '@plugproof/core';
import type { LockedCode, Part } from '@plugproof/core/internal';
import type { Plan, SharedPath } from '../plan.ts';

/** `plugproof.lock`. */
export interface Lock {
  readonly formatVersion: 1;
  readonly servers: Readonly<Record<string, LockedServer>>;
}

/** A `path` is that of a mount, and is written as the mount's is. */
export type LockedPart = Part | { readonly path: string };

/** An argument or a value. Plain text is a string, so that the file is easy to read. */
export type LockedWord = string | readonly LockedPart[];

type LockedWords = Readonly<Record<string, LockedWord>>;

export interface LockedCommand {
  /** Absent for the one that the launcher would choose. */
  readonly bin?: string;
  readonly args: readonly LockedWord[];
  readonly env: LockedWords;
  /** It speaks HTTP at this loopback URL, inside its sandbox. */
  readonly serves?: { readonly url: LockedWord; readonly transport: 'streamable-http' | 'sse' };
  /** For an image: as in `WorkloadCommand`. */
  readonly container?: {
    readonly isTarget?: true;
    readonly entrypoint?: LockedWord;
    readonly user?: LockedWord;
    readonly workdir?: LockedWord;
    readonly writable: readonly LockedWord[];
  };
}

export interface LockedRemote {
  readonly url: LockedWord;
  readonly transport?: 'streamable-http' | 'sse';
  readonly headers: LockedWords;
}

/**
 * All that a server tells the model of itself. A name may come twice, and there may be several instructions, since a
 * server can answer by the era and the capabilities of its client.
 */
export interface Definitions {
  readonly instructions: readonly string[];
  readonly tools: readonly JsonObject[];
  readonly prompts: readonly JsonObject[];
  readonly resourceTemplates: readonly JsonObject[];
}

/** It has `code` and `command`, or else `remote`. */
export interface LockedServer {
  /** What was typed to approve it. */
  readonly target: string;
  readonly release: { readonly name: string; readonly version?: string };
  /** What was typed beside it, where that is not plain from the rest. It is read to approve again, and never run. */
  readonly typed?: {
    /** The `npx`, `uvx` or `docker` command that stood for the target. */
    readonly command?: readonly LockedWord[];
    readonly args?: readonly LockedWord[];
    /** Which of the command's variables. */
    readonly env?: readonly string[];
  };
  readonly command?: LockedCommand;
  readonly remote?: LockedRemote;
  /** The names of the variables that it gets from the environment of `serve`. */
  readonly secrets: readonly string[];
  readonly allowHosts: readonly string[];
  /** A path starts with `~/` for the user's home, with `./` for the lock's folder, or is absolute. */
  readonly mounts: readonly SharedPath[];
  readonly sandbox?: Pick<Plan['sandbox'], 'backend' | 'image' | 'limits'>;
  readonly allowedTools: 'all' | readonly string[];
  readonly definitions: Definitions;
  readonly code?: LockedCode;
}
