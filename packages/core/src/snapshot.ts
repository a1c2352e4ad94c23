export interface FileEntry {
  /** Relative to the snapshot's root, with `/`, in the letter case that it really has. */
  readonly path: string;
  /** `other` is a FIFO, socket or device, which is never opened. */
  readonly kind: 'file' | 'symlink' | 'other';
  readonly size: number;
  /** As users will get it: the mode in git or in the archive, where there is one. */
  readonly executable: boolean;
  /** A symlink's text. */
  readonly linkTarget?: string;
}

export interface ReadOptions {
  /** The result may be a view of this buffer, which spares a look at the size and an allocation for each of many files. */
  readonly reuse?: Uint8Array;
  /** With `reuse`: reads from this offset, and only as much as fits. */
  readonly start?: number;
  /** In bytes. Default `LIMITS.fileBytes`. */
  readonly limit?: number;
}

/** A read-only view of files. Readers and rules see the world through it and do no I/O of their own. */
export interface Snapshot {
  /** Every entry that is not a folder, ordered by path. */
  readonly files: readonly FileEntry[];
  /** Exact letter case; follows no link. */
  entry(path: string): FileEntry | undefined;
  /** The names directly inside a folder (`''` is the root), or undefined when there is no such folder. */
  list(folder: string): readonly string[] | undefined;
  /** The path after following links inside the snapshot; undefined when it leads out, loops or names nothing. */
  resolve(path: string): string | undefined;
  /** Follows links inside the snapshot. Throws a PlugproofError (`unreadable`, `limit`) that names the file. */
  read(path: string, options?: ReadOptions): Uint8Array;
  /** Whether the working tree has a file or folder here that this snapshot leaves out, such as an ignored one. */
  leftOut(path: string): boolean;
  /** The same view from a folder below the root. */
  below(folder: string): Snapshot;
}
