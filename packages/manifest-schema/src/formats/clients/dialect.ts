import type { HostId } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { Field } from '../../field.ts';
import type { ReadInput, Server } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import type { Types } from '../../shape.ts';
import { HOME, PROJECT } from '../../words.ts';

/** Where a host keeps its servers, and how it spells an entry. */
export interface Client {
  /** How a string refers to the environment: `${NAME}`, `${env:NAME}`, or not at all. */
  readonly reference: 'plain' | 'env' | 'none';
  /** The keys that take a remote server's URL, the preferred one first. */
  readonly urlKeys: readonly string[];
  /** The `type` of each remote transport; `''` when the host tells by itself. Absent when it is not supported. */
  readonly types: { readonly 'streamable-http'?: string; readonly sse?: string };
  /** The key that limits which tools the model gets. */
  readonly toolsKey?: string;

  /** From a project's root. */
  readonly projectFile?: string;
  /** `~` is the home folder, `APP` the platform's folder of application settings, and `$NAME` the host's own folder. */
  readonly userFiles: readonly string[];
  /** The top-level key that holds the servers. */
  readonly key: string;
  readonly syntax: 'json' | 'jsonc' | 'toml';
  /** Whether the row comes from the host's source, manual or behaviour. If not, it never makes an error. */
  readonly confirmed: boolean;
}

/** All that is known of how one host reads and writes its configuration files. */
export interface ClientProfile extends Client {
  readonly host: HostId;
  /** A name by which its user file is also found in a repository. */
  readonly fileName?: string;
  /** A name by which its user file is known when it is the target, whatever folder it is in. */
  readonly settingsName?: string;
  /** A plugin's server file has the same name as `projectFile`, and needs no `key` around its entries. */
  readonly sharesFileWithPlugins?: boolean;
  /** Its `jsonc` takes comments only. */
  readonly refusesTrailingCommas?: boolean;
  readonly refusesBom?: boolean;
  /** The name of its one file that may have a byte-order mark, comments and trailing commas all the same. */
  readonly lenientFile?: string;
  /** Further objects in the file that may hold servers under `key`. */
  sections?(root: Field): Field[];
  /** For a host whose entries are not in the shared JSON dialect. Each list maps names to entries. */
  readEntries?(log: Problems, input: ReadInput, lists: readonly Field[]): Server[];

  /** Its own `${names}`, and what they stand for. */
  readonly names?: Readonly<Record<string, Word>>;
  /** The folder of its editor extension. Only that replaces a `reference`; its CLI passes one on as text. */
  readonly referencesOnlyIn?: string;
  /** It also replaces `$NAME`, without braces. */
  readonly bareReferences?: boolean;
  /** It asks its user for each `${input:ID}` that the file declares under `inputs`. */
  readonly hasInputs?: boolean;
  /** It drops an entry with a number where text belongs, or with another host's word for a transport. */
  readonly strictValues?: boolean;
  /** Words for `type` that it takes beside those of `types`. With `strictValues`, it takes no others. */
  readonly otherTypes?: readonly string[];
  /** Keys of its own, with the types without which it refuses an entry. */
  readonly entryTypes?: Readonly<Record<string, Types>>;
  /** If one entry is malformed, no server of its file loads. */
  readonly allOrNothing?: boolean;
  /** A variable may be a number, or null to unset it. */
  readonly looseEnv?: boolean;
  readonly ignoresCwd?: boolean;
  /** It splits `command` at spaces. */
  readonly splitsCommand?: boolean;
  /** It speaks SSE to a remote server that has no `type`. */
  readonly defaultsToSse?: boolean;

  /** The file that `import` writes to without `--scope`. Default: the project's, if there is one. */
  readonly defaultScope?: 'user';
  /** The `type` that is written for a local server. */
  readonly stdioType?: string;
  /** Where `reference` is `none`: the key that lists the variables to pass on from the user's environment. */
  readonly passEnvKey?: string;
  /** Where `reference` is `none`: the keys for fixed headers, headers from variables, and a bearer token's variable. */
  readonly headerKeys?: { readonly fixed: string; readonly fromEnv: string; readonly bearer: string };
}

/** The `${names}` of VS Code, which editors that are built on it keep. */
export const EDITOR_NAMES: Readonly<Record<string, Word>> = {
  workspaceFolder: PROJECT,
  workspaceRoot: PROJECT,
  cwd: PROJECT,
  workspaceFolderBasename: ['project'],
  userHome: HOME,
  pathSeparator: ['/'],
  '/': ['/'],
};
