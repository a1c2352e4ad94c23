import type { HostEffect, HostId, JsonObject, Launch, Place, Snapshot, Variable } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';

export type Format =
  | 'npm'
  | 'python'
  | 'oci'
  // A host's own plugin format has the host's id. These hosts have none, or one with another name.
  | Exclude<HostId, 'claude-desktop' | 'vscode' | 'cline' | 'windsurf' | 'gemini-cli'>
  | 'codex-marketplace'
  | 'claude-code-marketplace'
  | 'cursor-marketplace'
  | 'copilot-cli-marketplace'
  | 'skill'
  | 'agent-plugin'
  | 'gemini'
  | 'server-json'
  | 'mcpb'
  | 'client-config'
  | 'project'
  | 'command'
  | 'remote';

export interface Located<T> {
  readonly value: T;
  readonly at: Place;
}

/** Each is reported by the rule `manifest/KIND`. */
export type ProblemKind =
  | 'ambiguous-bin'
  | 'duplicate-key'
  | 'duplicate-name'
  | 'file-case'
  | 'ignored-field'
  | 'invalid-archive'
  | 'invalid-frontmatter'
  | 'invalid-hook'
  | 'invalid-json'
  | 'invalid-name'
  | 'invalid-path'
  | 'invalid-server'
  | 'invalid-toml'
  | 'invalid-value'
  | 'misplaced-file'
  | 'missing-field'
  | 'missing-file'
  | 'name-mismatch'
  | 'no-manifest'
  | 'not-executable'
  | 'not-shipped'
  | 'registry-rule'
  | 'registry-schema'
  | 'relative-path'
  | 'too-long'
  | 'unknown-key'
  | 'unquoted-root'
  | 'unresolved-placeholder'
  | 'unstamped'
  | 'wrong-type';

/** What a reader saw go wrong while it loaded the package as a host would. The `manifest` rules word and weigh it. */
export interface Problem {
  readonly kind: ProblemKind;
  /** `objection`: it loads, but a directory, validator or specification objects. */
  readonly effect: HostEffect | 'objection' | 'advice';
  /** Empty when no host is concerned, as with the registry. */
  readonly hosts: readonly HostId[];
  readonly at: Place;
  readonly message: string;
  readonly fix?: string;
  readonly server?: string;
  /** For `missing-file`: the path that names nothing, from the package's folder. */
  readonly missing?: string;
}

/** A server entry as its file spells it, before any substitution. */
export interface DeclaredServer {
  readonly command?: Located<string>;
  readonly args: readonly Located<string>[];
  readonly env: Readonly<Record<string, Located<string>>>;
  /** A file of further variables, which VS Code and Cursor read. */
  readonly envFile?: Located<string>;
  readonly cwd?: Located<string>;
  readonly url?: Located<string>;
  readonly headers: Readonly<Record<string, Located<string>>>;
}

/** Why a server has no launch. */
export interface Unstarted {
  /**
   * - `duplicate`: the entry lists the very code that another entry starts. Only `Target.duplicates` has these.
   * - `started-elsewhere`: another package of a server that is started from its npm package's files. That package may be
   *   another target of the same repository, so the server needs no entry in this target that runs.
   * - `not-shipped`: it is in a client's file that sets up the developers' own tools.
   * - `manifest-only`: the target is one file, without the code that it describes.
   */
  readonly code?:
    | 'duplicate'
    | 'started-elsewhere'
    | 'not-shipped'
    | 'manifest-only'
    | 'not-built'
    | 'other-platform'
    | 'placeholder-version'
    | 'unusable-package'
    | 'unusable-remote';
  readonly reason: string;
  /** `gate` is incomplete without it. */
  readonly required?: boolean;
}

/** One server as one format's hosts see it. Two formats that share a file give two of these. */
export interface Server {
  readonly name: string;
  /** Entries with the same `sameAs ?? name` are one server, under that name: its bin, its packages, its remotes. */
  readonly sameAs?: string;
  readonly format: Format;
  readonly hosts: readonly HostId[];
  readonly at: Place;
  readonly declared: DeclaredServer;
  /** Absent when the host skips or disables the entry, or a Problem already says that it cannot start. */
  readonly launch?: Launch;
  /** `launch` with its text kept apart from what the host substitutes. Readers give this, and `launch` is derived from it. */
  readonly words?: Launch<Word>;
  /** The entry itself says that it is switched off. */
  readonly disabled?: boolean;
  /** Why there is no `launch`, when no error says so. */
  readonly unstarted?: Unstarted;
  /** A `default` is always plain text. One that holds a folder is put straight into `words`, and makes no variable. */
  readonly variables: readonly Variable[];
  readonly startupTimeoutMs?: number;
  /** Tools that the manifest promises, to be compared with the live list. */
  readonly declaredTools?: Located<readonly string[]>;
}

export interface Hook {
  readonly event: string;
  readonly type: string;
  readonly command?: Located<string>;
  readonly url?: Located<string>;
  /** Of its group, or in a host without groups, its own. */
  readonly matcher?: Located<string>;
  /** The handler as its file spells it, for the keys that only some hosts know. */
  readonly handler?: JsonObject;
  /** It is a project's own hook, and so runs from the project and not from a plugin's folder. */
  readonly ofProject?: boolean;
  readonly hosts: readonly HostId[];
  readonly at: Place;
}

/** A skill, command, agent, rule, context file or app. All but apps are text that the model reads. */
export interface Component {
  readonly kind: 'skill' | 'command' | 'agent' | 'rule' | 'context' | 'app';
  readonly name: string;
  readonly file: string;
  /** The hosts that load it. */
  readonly hosts: readonly HostId[];
}

/** What one format's reader makes of a folder. */
export interface Reading {
  readonly format: Format;
  readonly hosts: readonly HostId[];
  readonly manifest?: { readonly file: string; readonly value?: JsonObject };
  readonly name?: Located<string>;
  readonly version?: Located<string>;
  readonly servers: readonly Server[];
  readonly hooks: readonly Hook[];
  readonly components: readonly Component[];
  readonly problems: readonly Problem[];
  /** Files that the security rules search, although the folder around them does not ship. */
  readonly scanned?: readonly string[];
  readonly unjudged?: readonly Unjudged[];
  readonly unrun?: readonly Unrun[];
}

/** Code that a host runs for the package's users, and that is neither an MCP server nor a hook of the package. */
export interface Unrun {
  readonly kind: 'language-server' | 'monitor' | 'remote-plugin';
  readonly name: string;
  readonly command?: Located<string>;
}

/** A file or folder, or one `key` of a file, that a host loads and no reader judges. */
export interface Unjudged {
  readonly path: string;
  readonly key?: string;
  readonly hosts: readonly HostId[];
  /** The command lines in it, which the security rules search. */
  readonly commands?: readonly Located<string>[];
}

/** A marketplace's entry for a plugin in the same repository. */
export interface Listing {
  readonly format: Format;
  readonly entry: JsonObject;
  /** The entry, from the plugin's folder. */
  readonly at: Place & { readonly pointer: string };
}

/** A package that discovery found, before it is read. */
export interface Candidate {
  /** From the root of the tree; `''` is the root. */
  readonly dir: string;
  readonly formats: readonly Format[];
  readonly listings: readonly Listing[];
  /** Set when the target is this one file in `dir`: a `server.json` or a client's configuration. */
  readonly file?: string;
  /** Folders below this one that hold a package which no manifest lists, so that it is no target. `''` is a marketplace file in this plugin. */
  readonly unlisted?: readonly string[];
}

/** What a reader is given. */
export interface ReadInput extends Candidate {
  /** The whole repository or archive. */
  readonly tree: Snapshot;
  /** The package's folder as a plugin host gets it: all that git does not ignore, or all of an archive. */
  readonly files: Snapshot;
  /** npm's file list, for an npm package. */
  readonly packed?: Snapshot;
  /** What npm 12 would pack, where that may differ from `packed`, which follows npm 10 and 11. */
  readonly packedByNpm12?: Snapshot;
  /** What `mcpb pack` would take, for a bundle's folder. */
  readonly bundled?: Snapshot;
  /** The name of the package's folder, which some hosts fall back on. */
  readonly folderName: string;
  /** The package's folder as the user names it, which may lead through a host's own folder. Default: `dir`. */
  readonly shownAs?: string;
  /** For an image: the reference that it goes by, if it has one. */
  readonly imageReference?: string;
  /** Bytes follow the end of the ZIP archive: a signature that it does not declare, or anything else. */
  readonly archiveFlaw?: 'undeclared-signature' | 'stray-bytes';
  /** `archive`: a tarball, a bundle or a fetched package, so exactly what users get. */
  readonly origin: 'folder' | 'archive' | 'file' | 'command' | 'remote';
  /** `--host`: judge for these, in place of the hosts that the package has a manifest for. */
  readonly onlyHosts?: readonly HostId[];
  /** `--bin`. */
  readonly bin?: string;
}

export interface Target extends ReadInput {
  readonly name: string;
  readonly version?: string;
  /** The hosts that it is judged for. */
  readonly hosts: readonly HostId[];
  readonly readings: readonly Reading[];
  /** Of all readings. Problems that differ only in their hosts are one. */
  readonly servers: readonly Server[];
  /** Entries that list a server whose code another entry starts. What they declare is judged; they are never counted. */
  readonly duplicates?: readonly Server[];
  readonly hooks: readonly Hook[];
  readonly components: readonly Component[];
  readonly problems: readonly Problem[];
  /** The folder's package.json, whether or not the package is an npm server. */
  readonly packageJson?: JsonObject;
}
