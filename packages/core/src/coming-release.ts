import type { Bump } from './changes.ts';

/** A tool will set this package's version when it is released, so the one in its files says nothing of its changes. */
export interface ComingRelease {
  /** `release-job`: the files hold a blank such as `0.0.0-development`, and no tool that we know is configured. */
  readonly by: 'changesets' | 'release-please' | 'semantic-release' | 'release-job';
  /** The largest that a pending changeset asks for. The other tools decide only when they run. */
  readonly bump?: Exclude<Bump, 'none'>;
  /** The changeset, or the tool's configuration. */
  readonly file?: string;
}
