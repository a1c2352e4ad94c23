import type { ClientProfile } from '../formats/clients/dialect.ts';
import type { ProjectLayout } from '../formats/project/layout.ts';
import type { SkillProfile } from '../formats/skills/profile.ts';
import type { Reader } from '../reader.ts';
import type { HookContract } from './hook-contract.ts';
import type { ToolLimits } from './tool-limits.ts';

/** All that is known of one host. */
export interface Host {
  readonly client: ClientProfile;
  /** The variable that moves its own folder, and that folder's usual name in the user's home. */
  readonly home?: {
    readonly variable: string;
    readonly folder: string;
    /** Without the variable, this one file lies beside the folder and not in it. */
    readonly beside?: string;
  };
  /** Variables that move a file or folder, each with its usual path. The first that is set counts. */
  readonly movedBy?: Readonly<Record<string, string>>;
  readonly plugin?: Reader;
  /** The plugins that it lists are read by `plugin`. */
  readonly marketplace?: Reader;
  readonly project?: ProjectLayout;
  readonly skills?: {
    /** A project keeps this host's skills in `FOLDER/skills`. */
    readonly folders: readonly string[];
    /** Absent when its loader has not been observed. */
    readonly profile?: SkillProfile;
    /** A skill in no host's folder is judged for this host. */
    readonly byDefault?: boolean;
  };
  readonly installs?: Installs;
  /** Absent when it is not known how the host runs a hook. */
  readonly hooks?: HookContract;
  readonly tools: ToolLimits;
}

/** Where a host keeps what its user has installed. Paths are spelt as in `Client.userFiles`. */
export interface Installs {
  /** Each holds one plugin, bundle or skill a folder. */
  readonly folders?: readonly string[];
  /** A folder of MARKETPLACE/PLUGIN. */
  readonly nested?: string;
  /** A folder of MARKETPLACE/PLUGIN/VERSION, which may keep old versions. */
  readonly cache?: string;
  /** The host's own list of what is installed. When `paths` can read it, the cache is not searched. */
  readonly index?: { readonly file: string; paths(content: unknown): string[] | undefined };
}
