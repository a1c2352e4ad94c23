import type { HostId, JsonObject, Report, Verdict } from '@plugproof/core';
import type { Suggestions } from '@plugproof/engine/internal';
import type { LockChange, LockedServer } from '@plugproof/policy/internal';
import type { CheckOptions, LaunchOptions } from '../settings/options.ts';

/** What is to be approved, and what it is granted. `${env:NAME}` in any string is a secret. */
export interface ServerToApprove
  extends Pick<
    LaunchOptions,
    'command' | 'bin' | 'args' | 'serverEnv' | 'headers' | 'serves' | 'mounts' | 'allowHosts' | 'sandbox' | 'image'
  > {
  /** A package, an image or a URL; or the name of a locked server, to approve it again with what it has. */
  readonly target?: string;
  /** Its name in the lock and in hosts. Default: from the package's name. */
  readonly name?: string;
  /** The tools to allow. Default: all that it has now. */
  readonly tools?: readonly string[];
}

export interface ApproveOptions
  extends ServerToApprove,
    Pick<CheckOptions, 'config' | 'failOn' | 'minTrust' | 'online'>,
    Pick<LaunchOptions, 'timeout'> {
  /** Default `plugproof.lock` in `cwd`. */
  readonly lock?: string;
  /** In place of a target: the name of a server in one of this user's hosts. Its entry there is replaced. */
  readonly installed?: string;
  /** With `target`, the name of a locked server: accept it as it is locked, with no gate. */
  readonly accept?: boolean;
  /** The hosts to give an entry. With `installed`, the one to take it from. */
  readonly clients?: readonly HostId[];
  readonly scope?: 'project' | 'user';
  /** The words that start plugproof, for a host's entry. Default `['plugproof']`. */
  readonly program?: readonly string[];
  /** Write nothing. */
  readonly dryRun?: boolean;
  /** Gets the result before anything is written, and before that a preview if there is one. False stops there. */
  readonly onReview?: (result: ApproveResult) => boolean | Promise<boolean>;
}

export interface ApproveResult {
  readonly formatVersion: 1;
  readonly name: string;
  readonly lock: string;
  readonly verdict: Verdict;
  /**
   * The server has not been started with its grants: `server` and `changes` are as far as the first gate could tell.
   * An update is shown so before new code gets a grant, and a dry run goes no further.
   */
  readonly isPreview?: true;
  /** Whether it is now locked and accepted. */
  readonly approved: boolean;
  /** The gate with no grants, and then the one as it will be served. They may be one. With `accept` there is none. */
  readonly reports: readonly Report[];
  /** Its entry in the lock. Absent unless it passed. */
  readonly server?: LockedServer;
  /** The package and version, the image and digest, or the URL that `serve` would use. */
  readonly runs?: string;
  /** Its variables, program and arguments, with a secret as `<env:NAME>`. */
  readonly command?: readonly string[];
  /** What it may reach, read and be given, a phrase each. */
  readonly grants: readonly string[];
  /** Since the entry that the lock had. Absent if it had none. */
  readonly changes?: readonly LockChange[];
  readonly suggestions: Suggestions;
  readonly notes: readonly string[];
  readonly clients: readonly { readonly host: HostId; readonly file: string; readonly entry: JsonObject }[];
  readonly written: readonly string[];
}

/** A server that one of this user's hosts starts, and that is not served from a lock. */
export interface Offer {
  readonly name: string;
  readonly host: HostId;
  readonly file: string;
  /** What it starts or reaches. Absent for a file that cannot be read. */
  readonly runs?: string;
  /** The `--mount` values for the files and folders that its entry names. */
  readonly mounts: readonly string[];
  /** Present if it cannot be locked. */
  readonly obstacle?: string;
}
