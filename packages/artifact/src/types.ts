import type { AuditSink, Snapshot, StdioLaunch } from '@plugproof/core';

export interface ArtifactContext {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal?: AbortSignal;
  readonly audit?: AuditSink;
}

/** An opened TARGET argument. */
export interface Source {
  readonly kind: 'folder' | 'file' | 'tarball' | 'npm' | 'mcpb';
  /** How reports name it: a relative path, or the `npm:` argument. */
  readonly label: string;
  /** For `folder`, where `tree` is on disk. Otherwise the folder that holds the file: no archive is unpacked there. */
  readonly root: string;
  /** For `file`, its name in `root`. */
  readonly file?: string;
  /** All that git does not ignore, or all of an archive. For `file`, that file alone. */
  readonly tree: Snapshot;
  /** The archive on disk. */
  readonly archive?: string;
  /** The files that npm would publish from a folder of the tree, ignored build output included. */
  packed(dir: string): Promise<Snapshot>;
  /** Removes temporary files. */
  close(): Promise<void>;
}

/** Code that is ready to be mounted. */
export interface Staged {
  /** What `<package>` stands for. */
  readonly root: string;
  /** All that the process needs to see, `root` included. */
  readonly mounts: readonly string[];
  /** For an npm install: the link of a bin, as npx chooses it when none is named. */
  binLink(name?: string): string | undefined;
  /** The tarball that was installed. */
  readonly tarball?: string;
  /** Packages whose install scripts were not run. */
  readonly skippedScripts: readonly string[];
  /** Of the code and its dependencies; the same on another machine, path or day. Computed when asked. */
  digest(): Promise<string>;
  close(): Promise<void>;
}

export type Staging =
  | { readonly status: 'staged'; readonly staged: Staged }
  /** The package's own fault: its users could not install it either. */
  | { readonly status: 'broken'; readonly reason: string; readonly detail: readonly string[] }
  /** Not its fault, or not known to be: no registry, a git dependency, `uvx`. */
  | { readonly status: 'unsupported'; readonly reason: string };

/** What a command such as `npx -y NAME ARGS` would fetch and start. */
export interface Launcher {
  readonly tool: string;
  /** Set for a launcher that takes an npm package. */
  readonly npm?: { readonly spec: string; readonly bin?: string; readonly args: StdioLaunch['args'] };
}
