import type { Snapshot } from '@plugproof/core';
import type { LocalCode, LockedCode, PackageLauncher } from '@plugproof/core/internal';
import type {
  Advisory,
  ArtifactContext,
  PackageFiles,
  ResolvedReleases,
  Source,
  Staged,
  Staging,
  StagingFailure,
} from '../types.ts';
import type { InstallScript } from './install-script.ts';

export type { InstallScript };

/** The system that installed code will run on, in the words of `process.platform` and `process.arch`. */
export interface Platform {
  readonly os: string;
  readonly cpu: string;
  /** `glibc` or `musl`. */
  readonly libc?: string;
}

/** A package in a folder of a source, or packages of the registry. The first spec is the one that is started. */
export type InstallInput = { readonly runtime?: string } & (
  | { readonly source: Source; readonly dir: string; readonly beside?: readonly string[] }
  /** Of `local`, nothing is read outside its `mounts`. */
  | { readonly specs: readonly string[]; readonly local?: LocalCode<string> & { readonly mounts: readonly string[] } }
);

/** Where locked code is installed. */
export interface LockedPlace {
  /** Empty, and the caller's to remove. */
  readonly folder: string;
  /** The path of one of `CodeLock.archives`. `name` is its package's. */
  archive(digest: string, name: string): string;
}

/** A link to make if the file that its `text` names exists by then. */
export interface BinLink {
  readonly link: string;
  readonly text: string;
}

export type InstallStep = InstallScript | { readonly links: readonly BinLink[] };

export interface InstalledRelease {
  readonly name: string;
  readonly version?: string;
  readonly own: boolean;
  /** An install elsewhere may leave it out, or take another major version of it. */
  readonly optional: boolean;
  readonly deprecated?: string;
  /** The versions of Node that it says it runs on. */
  readonly node?: string;
}

/** All that plugproof knows of one package registry and its tools. None of it runs a package's code. */
export interface Ecosystem {
  /** The prefix of its targets, and its name in `PackageLauncher.ecosystem`. */
  readonly id: string;
  /** The manifest format of its packages, as in `Candidate.formats`. */
  readonly format: string;
  /** Downloads a published package. `spec` is the target without its prefix. */
  open(spec: string, io: ArtifactContext): Promise<Source>;
  /** Installs as a user would, for this machine unless `platform` is given. */
  install(input: InstallInput, io: ArtifactContext, platform?: Platform): Promise<Staging>;
  /** Installs what `Staged.lock` described, and nothing else: each package is checked against its digest. */
  installFromLock(code: LockedCode, place: LockedPlace, io: ArtifactContext, platform?: Platform): Promise<Staging>;
  /** What `install` left undone, in order. Ask before anything has changed the tree. */
  installSteps?(staged: Staged): Promise<InstallStep[]>;
  releases?(staged: Staged): Promise<InstalledRelease[]>;
  /** What `install` would take, where that can be told without installing. */
  resolveReleases?(input: InstallInput, io: ArtifactContext): Promise<ResolvedReleases | StagingFailure>;
  /** The launcher specs that mean the package in these files, which is being gated and is in no registry yet. */
  specsOf?(files: Snapshot): readonly string[];
  /** The host that these files say they are published to, if `open` would look elsewhere. */
  otherRegistry?(files: Snapshot, io: ArtifactContext): Promise<string | undefined>;
  /** The program that the launcher would start from this project folder without fetching anything. */
  localBin?(folder: string, launcher: PackageLauncher): string | undefined;
  /** For `--in-place`: the words that start a bin from the working tree. `file` is relative to the package. */
  binInPlace?(files: Snapshot, bin: string): { readonly interpreter?: string; readonly file: string } | undefined;
  hasDependencies?(files: Snapshot): boolean;
  /** Asks the registry about the package and its production dependencies. Throws `unavailable`. */
  advisories?(input: PackageFiles, io: ArtifactContext): Promise<Advisory[]>;
}
