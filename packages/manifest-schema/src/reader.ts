import type { HostId, Snapshot } from '@plugproof/core';
import type { Field } from './field.ts';
import type { Format, ReadInput, Reading } from './model.ts';
import type { Problems } from './problems.ts';

/** What a reader may ask about the other packages and formats around it. */
export interface ReadContext {
  /** The readings of the same folder by the readers that come before it. */
  readonly earlier: readonly Reading[];
  /** The formats of all packages in the tree. It searches the tree on each call. */
  formatsInTree(): Format[];
}

/** How one format is found and read. */
export interface Reader {
  readonly format: Format;
  /** The hosts whose loading it predicts. Empty when it serves any host, so that `--host` never turns it off. */
  readonly hosts: readonly HostId[];
  /**
   * A host installs a `plugin`, which owns the skills and the server file in its folder, or a `bundle`. Users get a
   * `folder` whole by other means. A `marketplace` lists plugins.
   */
  readonly kind?: 'plugin' | 'bundle' | 'folder' | 'marketplace';
  /** Its host also loads what was made for others of this `kind`. */
  readonly loadsOthers?: boolean;
  /** No other host looks for this kind of plugin. */
  readonly ownHostOnly?: boolean;
  /** The host installs the npm dependencies of a plugin that has a package.json. */
  readonly installsDependencies?: boolean;
  /** Among a folder's marketplaces, this one is read first, and so names the target. */
  readonly readFirst?: boolean;
  /** Paths from a package's folder; any of them suggests the format. The first is the manifest. */
  readonly markers: readonly string[];
  /** Confirms a marker that other things share. `dir` is the package's folder in `tree`. */
  detect?(tree: Snapshot, dir: string, origin: ReadInput['origin']): boolean;
  /** Whether a file that was named as the target is of this format. */
  detectFile?(tree: Snapshot, file: string): boolean;
  /** Whether the root of a tree is a plugin of this format, although it has no manifest. */
  detectBare?(tree: Snapshot, onlyHosts: readonly HostId[] | undefined): boolean;
  /** A reader that needs a schema validator or the TOML parser imports its module when it is first called. */
  read(input: ReadInput, around: ReadContext): Readings | Promise<Readings>;
}

type Readings = Reading | readonly Reading[];

/** The reading of a manifest that has `name` and `version` at its top. `parts` adds to that, or overrides it. */
export const readingOf = (
  format: Format,
  log: Problems,
  file: string,
  root: Field | undefined,
  parts: Partial<Reading> = {},
): Reading => ({
  format,
  hosts: log.hosts,
  manifest: { file, value: root?.object },
  name: root?.get('name').located,
  version: root?.get('version').located,
  servers: [],
  hooks: [],
  components: [],
  problems: log.list,
  ...parts,
});
