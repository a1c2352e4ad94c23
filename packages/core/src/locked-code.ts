import type { JsonObject } from './json.ts';

/** An install, described so that it can be repeated with no version chosen anew. It holds no download address. */
export interface LockedCode {
  readonly ecosystem: string;
  /** The package that is started, or an image's repository. */
  readonly name: string;
  /** The version of the interpreter that the packages were chosen for. */
  readonly runtime?: string;
  /** Each with its `version` and digests. The keys and the other fields are the ecosystem's own. */
  readonly packages: Readonly<Record<string, JsonObject>>;
}
