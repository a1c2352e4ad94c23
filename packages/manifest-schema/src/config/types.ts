import type { HostId, Severity } from '@plugproof/core';
import type { BACKEND_NAMES } from './backends.ts';

export interface ConfigPermissions {
  readonly hosts?: readonly string[];
  readonly writes?: readonly string[];
  readonly programs?: readonly string[];
  readonly credentials?: readonly string[];
}

/** `${env:NAME}` in any string is a secret from the caller's environment. */
export interface ConfigServer {
  readonly description?: string;
  readonly command?: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  readonly serves?: { readonly url: string; readonly transport: 'streamable-http' | 'sse' };
  readonly url?: string;
  readonly transport?: 'streamable-http' | 'sse';
  readonly headers?: Readonly<Record<string, string>>;
  readonly allowedTools?: readonly string[];
  readonly allowHosts?: readonly string[];
  readonly permissions?: ConfigPermissions;
}

type PerRunKey =
  | 'hosts'
  | 'minTrust'
  | 'timeout'
  | 'rules'
  | 'env'
  | 'args'
  | 'allowHosts'
  | 'call'
  | 'allowedTools'
  | 'permissions'
  | 'versionFiles';

/** An entry of `packages`. Its paths start at the package's folder. */
export interface ConfigPackage extends Pick<Config, PerRunKey> {
  readonly sandbox?: Pick<NonNullable<Config['sandbox']>, 'limits'>;
  readonly bin?: string;
  readonly serves?: string;
  readonly scenario?: string;
  readonly against?: string | false;
  readonly bundleRoot?: string;
}

/** plugproof.config.json. */
export interface Config {
  readonly formatVersion?: 1;
  readonly targets?: readonly string[];
  readonly hosts?: readonly HostId[];
  readonly failOn?: 'error' | 'warning';
  readonly minTrust?: number;
  readonly timeout?: number;
  readonly ignore?: readonly string[];
  readonly rules?: Readonly<Record<string, Severity | 'off'>>;
  readonly waivers?: readonly {
    readonly fingerprint?: string;
    readonly rule?: string;
    readonly file?: string;
    readonly target?: string;
    readonly server?: string;
    readonly reason: string;
    readonly expires?: string;
  }[];
  readonly sandbox?: {
    readonly backend?: (typeof BACKEND_NAMES)[number];
    readonly image?: string;
    readonly runtime?: string;
    readonly limits?: {
      readonly memoryMiB?: number;
      readonly processes?: number;
      readonly scratchMiB?: number;
      readonly cpus?: number;
    };
  };
  readonly env?: Readonly<Record<string, string>>;
  readonly args?: readonly string[];
  readonly allowHosts?: readonly string[];
  readonly call?: 'all' | 'none' | 'read-only' | readonly string[];
  readonly allowedTools?: readonly string[];
  readonly permissions?: ConfigPermissions;
  readonly policy?: {
    readonly requireApproval?: boolean;
    readonly requireSandbox?: boolean;
    readonly deny?: readonly string[];
  };
  /** Further places that hold the version. `pattern` is literal text around `{version}`. */
  readonly versionFiles?: readonly (
    | string
    | { readonly path: string; readonly pattern?: string; readonly pointer?: string }
  )[];
  /** By a glob of package folders. */
  readonly packages?: Readonly<Record<string, ConfigPackage>>;
  readonly servers?: Readonly<Record<string, ConfigServer>>;
  readonly model?: { readonly url?: string; readonly name?: string; readonly keyEnv?: string };
}
