import type { AuditSink, JsonObject, Snapshot, StdioLaunch } from '@plugproof/core';
import type { LockedCode } from '@plugproof/core/internal';
import type { InstallScript } from './ecosystems/install-script.ts';
import type { ImageInfo, StagedImage } from './ecosystems/oci/types.ts';

export interface ArtifactContext {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal?: AbortSignal;
  readonly audit?: AuditSink;
  /** Told how far an install has come. */
  readonly progress?: (event: { readonly type: 'step'; readonly message: string }) => void;
  /** A release that is opened will be installed too, so resolving its dependencies can start at once. */
  readonly willInstall?: boolean;
  /** What is installed will only be mounted read-only, so it may share its files with the store. Otherwise they are copied. */
  readonly mountedReadOnly?: boolean;
  /** A container engine will run what is installed. */
  readonly inContainer?: boolean;
}

/** An opened TARGET argument. */
export interface Source {
  readonly kind: 'folder' | 'file' | 'tarball' | 'npm' | 'mcpb' | 'image';
  /** The ecosystem whose registry it was fetched from. */
  readonly ecosystem?: string;
  /** How reports name it: a relative path, or the `npm:` argument. */
  readonly label: string;
  /** For `folder`, where `tree` is on disk. Otherwise the folder that holds the file: no archive is unpacked there. */
  readonly root: string;
  /** For `file`, its name in `root`. */
  readonly file?: string;
  /** All that git does not ignore, or all of an archive. For `file`, that file alone. */
  readonly tree: Snapshot;
  /** For a folder that no repository tracks, the top-most paths that are on disk but not in `tree`. A host may load them. */
  readonly unscanned?: readonly string[];
  /** For a git source: the commit that was fetched. Its folder is temporary. */
  readonly commit?: string;
  readonly image?: ImageInfo;
  /** The archive on disk. */
  readonly archive?: string;
  /** For `mcpb`, what follows the end of the ZIP archive. */
  readonly flaw?: 'undeclared-signature' | 'stray-bytes';
  /** The files that npm would publish from a folder of the tree, ignored build output included.
   * In a pnpm, Yarn or Bun project, package.json is as that tool would rewrite it. */
  packed(dir: string): Promise<Snapshot>;
  /** `packed` follows npm 10 and 11. Given its result, this gives npm 12's files where they may be others. */
  packedByNpm12?(dir: string, packed: Snapshot): Promise<Snapshot | undefined>;
  /** The files that `mcpb pack` would take from a folder of the tree, `node_modules` and ignored builds included. */
  bundled(dir: string): Snapshot;
  /** Removes temporary files. An archive's files cannot be read afterwards. */
  close(): Promise<void>;
}

/** One package of an installed tree. */
export interface InstalledPackage {
  readonly name: string;
  readonly version?: string;
  /** Its absolute path. */
  readonly folder: string;
  /** Its entry in the lockfile, which says whether it is optional, deprecated or has an install script. */
  readonly locked: JsonObject;
}

/** What an install takes, as far as that is known without running any code of a package. */
export interface ResolvedReleases {
  readonly releases: readonly { readonly name: string; readonly version?: string; readonly own: boolean }[];
  /** The version of the interpreter that they were chosen for. */
  readonly runtime?: string;
  /** Source must be built, and a build may ask for more. */
  readonly needsBuild?: boolean;
}

/** Code that is ready to be mounted. */
export interface Staged {
  /** What `<package>` stands for. */
  readonly root: string;
  /** All that the process needs to see, `root` included. */
  readonly mounts: readonly string[];
  /** For an npm install: the link of a bin, as npx chooses it when none is named. */
  binLink(name?: string): string | undefined;
  readonly image?: StagedImage;
  /** The tarball or wheel that was installed. A wheel has its true file name. */
  readonly tarball?: string;
  /** What was installed. If any of it has an install script, no file of the tree is shared with another. */
  readonly packages?: readonly InstalledPackage[];
  /** For Python: what was chosen before anything was built. */
  readonly resolved?: ResolvedReleases;
  /** Packages whose install scripts were not run. */
  readonly skippedScripts: readonly string[];
  /**
   * Present if source must be built first, and nothing is installed yet. The result shares this one's `digest` and
   * `close`. With `isApproved`, it installs no dependency that the digest does not cover.
   */
  build?(run: RunBuild, isApproved?: boolean): Promise<Staging>;
  /** A host's install of a plugin's dependencies failed. The host carries on, so it matters only if the server needs them. */
  readonly failedInstall?: StagingFailure;
  /** How to repeat this very install. Absent for code that no lock can hold, such as a plugin's files. */
  lock?(): CodeLock | StagingFailure;
  /** A command that makes later starts quicker by writing to the tree. It runs the package's code. */
  readonly precompile?: readonly string[];
  /** Of the code and its dependencies; the same on another machine, path or day. Computed when asked. */
  digest(): Promise<string>;
  close(): Promise<void>;
}

export interface CodeLock {
  readonly code: LockedCode;
  /** The paths of the archives that no registry has, by their digests. */
  readonly archives: Readonly<Record<string, string>>;
}

/** Runs a build in a sandbox that can write to `folder` alone. It gives a result only if the build did not succeed. */
export type RunBuild = (script: InstallScript, folder: string) => Promise<StagingFailure | undefined>;

export type Staging = { readonly status: 'staged'; readonly staged: Staged } | StagingFailure;

type StagingFailureCode =
  /** The registry lacks a package, or a version of it, which `specs` names if npm did. */
  | 'no-such-release'
  /** A dependency is a path outside the package, or uses a protocol such as `workspace:`. */
  | 'local-dependency'
  /** Something comes from git, a URL or a path, which is not fetched. */
  | 'not-in-registry'
  | 'bad-manifest'
  | 'bad-lockfile'
  | 'peer-conflict';

export type StagingFailure =
  /** The package is at fault: its users could not install it either. */
  | {
      readonly status: 'broken';
      readonly code?: StagingFailureCode;
      readonly reason: string;
      readonly detail: readonly string[];
      /** What the registry lacks, as `NAME@RANGE`. */
      readonly specs?: readonly string[];
    }
  /** It cannot be installed here, perhaps through no fault of its own: no registry, a git dependency, `uvx`. */
  | { readonly status: 'unsupported'; readonly code?: StagingFailureCode; readonly reason: string };

/** What a command such as `npx -y NAME ARGS` would fetch and start. */
export interface Launcher {
  readonly tool: string;
  /** Set for a launcher that takes an npm package. */
  readonly npm?: {
    readonly spec: string;
    /** Further packages that `--package` names. */
    readonly extra?: readonly string[];
    readonly bin?: string;
    readonly args: StdioLaunch['args'];
  };
}

/** npm's file list. With its `folder` on disk, the members of its workspace that it needs are installed too. */
export interface PackageFiles {
  readonly files: Snapshot;
  readonly folder?: string;
}

export interface InPlace {
  /** The command comes from a file, not from the user, so of the files that it names only code is mounted. */
  readonly declared?: boolean;
  /** Leave `cwd` out of the mounts, instead of refusing, when it is a whole home or disk. */
  readonly optional?: boolean;
  readonly cwd: string;
  /** Only a command that the user typed: the files that it names are mounted. Leave out one that a manifest gives. */
  readonly command?: string;
  readonly args?: readonly string[];
  /** Files that this run writes, which the digest leaves out. */
  readonly exclude?: readonly string[];
}

export interface GitState {
  /** The top of the working tree. */
  readonly root: string;
  /** Absent before the first commit. */
  readonly commit?: string;
  /** The tags at HEAD. */
  readonly tags: readonly string[];
  /** Each changed, deleted or untracked file, from `root`. */
  readonly dirty: readonly string[];
}

export interface GitChanges {
  /** What changed in one folder, by paths from it. `before` has the earlier text of its JSON and TOML files, and of marketplaces. */
  below(folder: string): {
    readonly ref: string;
    readonly changed: readonly string[];
    readonly before: ReadonlyMap<string, string>;
  };
}

export interface Advisory {
  readonly name: string;
  readonly version: string;
  readonly severity: 'info' | 'low' | 'moderate' | 'high' | 'critical';
  readonly id: string;
  readonly title: string;
  readonly url?: string;
}
