import type { Source } from '@plugproof/artifact';
import type { Area, Assumed, HostId, NotChecked, StdioLaunch } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { ConfigPermissions, ConfigServer, Target } from '@plugproof/manifest-schema';
import type { SyncPlanOptions } from '@plugproof/metadata-sync/internal';
import type { Calls, Grant, Origin, Policy, SandboxRequest, SharedPath } from '@plugproof/policy';
import type { WaiverSet } from '@plugproof/policy/internal';
import type { Screening } from './inspect/screening.ts';

/** Flags and configuration, merged once by the API. No stage sees either, and each grant says which it came from. */
export interface Settings {
  readonly targets: TargetSettings;
  readonly judging: JudgingSettings;
  readonly launch: LaunchSettings;
  /** What the configuration adds to the gate of the target with this path. */
  readonly gateOf?: (path: string) => PackageGate;
}

export interface PackageGate {
  /** A request file, from the working folder. */
  readonly scenario?: string;
  /** As for `--against`, with a path from the working folder. False: it is compared with nothing. */
  readonly against?: string | false;
}

/** Settings that the configuration's `packages` can change for some targets. Read them with `forTarget`. */
export interface PerTarget<T> {
  /** Undefined for a target that no glob matches. */
  readonly ofTarget?: (path: string) => T | undefined;
}

/** Whom we may contact when a file names them: any git host and image registry with `--online`, else the typed hosts. */
export interface Contact {
  readonly online: boolean;
  readonly hosts: readonly string[];
}

/** The configuration as a file, for findings that point into it. */
export interface ConfigFile {
  /** Relative to the working folder. */
  readonly file: string;
  readonly name: string;
  readonly folder: string;
  readonly bytes: Uint8Array;
}

export interface TargetSettings extends PerTarget<TargetSettings> {
  /** Folders, files, archives, packages and URLs. */
  readonly arguments: readonly string[];
  /** It is no error if the arguments hold no package. */
  readonly lenient?: boolean;
  readonly command?: readonly string[];
  /** Servers that are named outright: by the configuration, or else by the caller. */
  readonly servers?: { readonly entries: Readonly<Record<string, ConfigServer>>; readonly config?: ConfigFile };
  readonly installed?: boolean;
  readonly shard?: { readonly index: number; readonly count: number };
  readonly hosts?: readonly HostId[];
  readonly bin?: string;
  readonly ignore?: { readonly globs: readonly string[]; readonly file: string };
  /** Absolute paths of the files that this run writes. They are no part of any target. */
  readonly written: readonly string[];
  /** The version that a release tool will give this release. */
  readonly asVersion?: string;
  /** The further places that get it, for the packages of the tree at `root`. */
  readonly versionFiles?: (root: string, all: readonly Target[]) => SyncPlanOptions['versionFiles'];
  readonly contact: Contact;
  /** The folder that is packed with a bundle's manifest, from the manifest's folder. */
  readonly bundleRoot?: string;
  /** Given the paths of all packages, a gap for each glob of `packages` that matches none. */
  readonly unmatchedGlobs?: (paths: readonly string[]) => NotChecked[];
  /** Opens an argument in place of `openSource`, as for the files of an earlier commit. */
  readonly open?: (argument: string) => Promise<Source>;
  readonly prepareScreening?: () => void;
}

export interface JudgingSettings extends PerTarget<JudgingSettings> {
  readonly only?: readonly Area[];
  readonly failOn: 'error' | 'warning';
  /** Any change since the older release fails the run. */
  readonly failOnChange?: boolean;
  readonly minTrust?: number;
  readonly since?: string;
  readonly online?: boolean;
  /** `check --locked`. */
  readonly locked?: boolean;
  readonly contact?: Contact;
  readonly waivers: WaiverSet;
  readonly config?: ConfigFile;
  /** The run covers the whole project, so a waiver that matches nothing is sure to be unused. */
  readonly wholeProject: boolean;
  readonly startScreening?: (screening: Screening) => () => void;
}

export interface LaunchSettings extends PerTarget<LaunchSettings> {
  readonly sandbox: Omit<SandboxRequest, 'limits'> & { readonly limits: Partial<SandboxRequest['limits']> };
  /** Variables for every server. */
  readonly values: Readonly<Record<string, Word>>;
  readonly args?: { readonly value: readonly string[]; readonly from: Origin };
  readonly headers: Readonly<Record<string, Word>>;
  readonly serves?: StdioLaunch['serves'];
  readonly inPlace?: boolean;
  /** Whether a server that does not start as declared is tried with made-up values. */
  readonly guess: boolean;
  /** For an older release: what was made up to start each server of the newer one, by name. It is tried first. */
  readonly firstGuesses?: ReadonlyMap<string, Assumed>;
  readonly contact?: Contact;
  readonly sharedPaths: readonly SharedPath[];
  /** The names of the caller's variables that every server gets. */
  readonly secrets: readonly Grant<string>[];
  /** The values behind the variables in `headers`. They stay out of the plan. */
  readonly headerSecrets: Readonly<Record<string, string>>;
  /** Literal values that are credentials all the same, and so are kept out of reports. */
  readonly literalSecrets: readonly string[];
  readonly allowHosts: readonly Grant<string>[];
  /** For the stand-in. `record` and `replay` are absolute paths of HAR files. */
  readonly traffic: { readonly record?: string; readonly replay?: string; readonly values?: boolean };
  readonly calls?: Grant<Calls>;
  /** Of the tools that a gate would call by default, only these are called. */
  readonly onlyTools?: readonly string[];
  /** The configuration's tools for `run`, `ask` and a scenario. */
  readonly allowedTools?: readonly string[];
  readonly permissions?: ConfigPermissions;
  readonly policy: Policy & { readonly deny?: readonly string[]; readonly requireApproval?: boolean };
  /** The digests that the user approved. */
  readonly approve: readonly string[];
  /** For an older release: the digests may all be those of other plans, which does not make this one's stale. */
  readonly isOlder?: boolean;
  readonly timeoutMs: number;
  readonly transcript?: boolean;
}
