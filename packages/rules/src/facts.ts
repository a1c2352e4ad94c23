import type { Behaviour, Changes, HostId, Place } from '@plugproof/core';
import type { Server, Target } from '@plugproof/manifest-schema';
import type { Observation } from '@plugproof/runtime-probe';
import type { Outcome } from '@plugproof/sandbox-launch';
import type { HookRun } from './hooks/live/hook-run.ts';
import type { Mishaps, StartCircumstances } from './process/start-facts.ts';
import type { DeniedEntry, UnlockedEntry } from './settings/entry-facts.ts';

/** All that a rule can ask for. A rule runs once for a target, or once for each server if it needs `server`. */
export interface Facts {
  readonly target: Target;
  /** Absent outside a git repository. */
  readonly git: GitFacts;
  /** With `--since`. */
  readonly since: SinceFacts;
  /** With `--online`. */
  readonly advisories: readonly Advisory[];
  /** With `diff` and `--against`. */
  readonly changes: Changes;
  /** A clean install that failed through the package's own fault. */
  readonly failedInstall: {
    readonly code?: string;
    readonly reason: string;
    readonly detail: readonly string[];
    /** What the registry lacks, as `NAME@RANGE`. */
    readonly specs?: readonly string[];
  };
  /** The server that was run, and the hosts that start it this way. */
  readonly server: Server & { readonly hosts: readonly HostId[] };
  readonly probe: Observation;
  /** One for each process of a local server, in the order of starting. */
  readonly processes: readonly ProcessFacts[];
  /** Of all its processes, with paths as `PLACES`. */
  readonly behaviour: Behaviour;
  readonly permissions: Permissions;
  readonly circumstances: Circumstances;
  /** Of a server that was probed. */
  readonly mishaps?: Mishaps;
  /** What `behaviour` and `processes` are of, when that is not a server. */
  readonly actor?: Actor;
  /** A hook that was run, and its answers. */
  readonly hookRun?: HookRun;
  /** An install script that failed by itself. Its `actor` names it. */
  readonly failedScript?: { readonly ending: string; readonly words: readonly string[] };
  /** What a clean install of the target's package put in place. */
  readonly installed?: readonly InstalledRelease[];
  /** The images that its server.json lists, where they could be read. */
  readonly listedImages?: readonly { readonly identifier: string; readonly labels: Readonly<Record<string, string>> }[];
  /** For `check`: what `policy.deny` names. */
  readonly denied?: readonly DeniedEntry[];
  /** With `--locked`. */
  readonly unlocked?: readonly UnlockedEntry[];
  readonly waivers: readonly LapsedWaiver[];
  /** With `--min-trust`. */
  readonly trust: { readonly score: number; readonly minimum: number };
}

/** How a confined start differs from a user's. */
export interface Circumstances extends StartCircumstances {
  readonly viaBin: boolean;
  /** Packages whose install scripts were not run. */
  readonly skippedScripts: readonly string[];
  /** Variables that got a made-up value, or for a remote server, none. */
  readonly madeUp: readonly string[];
  /** Variables that the user set. */
  readonly given: readonly string[];
  /** A remote server was sent a secret. */
  readonly credentialsSent: boolean;
  /** The ports on which it listened while it was silent on stdio. */
  readonly listening: readonly number[];
  readonly offline: boolean;
  /** It ran from an image. `withheld` is the paths in it where the mounts that its command asks for would have been. */
  readonly image?: { readonly withheld: readonly string[] };
}

export interface Actor {
  readonly kind: 'hook' | 'install-script';
  /** The subject of a sentence, such as `the Stop hook`. */
  readonly name: string;
  readonly at?: Place;
  /** Tells it from others of its target in a fingerprint. */
  readonly key: string;
}

export interface InstalledRelease {
  readonly name: string;
  readonly version?: string;
  /** It is the target's own package. */
  readonly own: boolean;
  /** An install elsewhere may leave it out, or take another major version of it. */
  readonly optional: boolean;
  /** The registry's notice. */
  readonly deprecated?: string;
  /** Its `engines.node`. */
  readonly node?: string;
}

export interface LapsedWaiver {
  readonly at: Place;
  readonly subject: string;
  /** Its last day. Absent when it holds, but matched nothing. */
  readonly expired?: string;
  /** The run covered all that it could have matched. */
  readonly sure?: boolean;
}

export interface GitFacts {
  /** The tags at HEAD. */
  readonly tags: readonly string[];
  /** How many packages the repository holds: a bare `v1.2.3` can only speak for one. */
  readonly packages: number;
  /** The working tree differs from HEAD. */
  readonly dirty?: boolean;
  /** semantic-release gives the version, and need not commit it. */
  readonly uncommittedVersion?: boolean;
}

export interface SinceFacts {
  readonly ref: string;
  /** Paths below the target's folder that differ from `ref`. */
  readonly changed: readonly string[];
  /** The text at `ref` of each changed `.json` and `.toml` file that existed, by its path from the target's folder. */
  readonly before: ReadonlyMap<string, string>;
}

export interface Advisory {
  readonly name: string;
  readonly version: string;
  readonly severity: 'info' | 'low' | 'moderate' | 'high' | 'critical';
  readonly id: string;
  readonly title: string;
  readonly url?: string;
}

export interface ProcessFacts extends Omit<Outcome, 'behaviour'> {
  /** With exact paths, which permissions are matched against. `Facts.behaviour` has them folded. */
  readonly behaviour?: Outcome['behaviour'] & Behaviour;
  readonly limits: Readonly<Record<string, { readonly value: number }>>;
}

/** What the configuration lets a server do. An absent list declares nothing. */
export interface Permissions {
  readonly hosts?: readonly string[];
  readonly writes?: readonly string[];
  readonly programs?: readonly string[];
  readonly credentials?: readonly string[];
}
