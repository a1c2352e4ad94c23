/** A command of a package's that its package manager runs after unpacking. */
export interface InstallScript {
  readonly package: string;
  readonly version?: string;
  readonly folder: string;
  /** It belongs to the package that was asked for, not to a dependency. */
  readonly own: boolean;
  /** Such as `postinstall`. */
  readonly event: string;
  readonly command: string;
  readonly mayCompile: boolean;
  /** For an optional package: the folders that go if its script fails. The install then carries on. */
  readonly removedOnFailure?: readonly string[];
  /** The versions of Node that its package says it runs on. */
  readonly node?: string;
  /** Whether a program comes from this registry, so that its absence is the package's fault and not the machine's. */
  shouldBring(program: string): boolean;
  /** How to start it in a sandbox with these folders. `setUp` is shell text of ours, to be run there first. */
  commandIn(scratch: Readonly<Record<'home' | 'tmp' | 'work', string>>): {
    readonly command: string;
    readonly args: readonly string[];
    readonly env: Readonly<Record<string, string>>;
    readonly cwd: string;
    readonly setUp: string;
  };
}
