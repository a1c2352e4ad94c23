/** What plugproof made up, or read somewhere, to get a server started. */
export interface Assumed {
  /** The names of the variables that got a made-up value. */
  readonly env: readonly string[];
  readonly args: readonly string[];
  /** The version of the Node from PATH that it ran on, when `engines` does not accept the first one there. */
  readonly node?: string;
  /** Where that came from, such as `README.md` or `its error output`. */
  readonly from: string;
  /** The flags that repeat the run, one word each. */
  readonly flags: readonly string[];
}
