import { LIMITS, PlugproofError } from '@plugproof/core';
import { type Folder, insert, type Leaf } from '../../snapshot/tree.ts';

export const tooLarge = (what: string, limit: number): PlugproofError =>
  new PlugproofError('limit', `${what} the limit of ${limit / 2 ** 20} MiB`);

/** Collects an archive's entries. No name in an archive is used as a path on disk here. */
export class Entries {
  readonly root: Folder = new Map();
  private count = 0;
  private bytes = 0;

  constructor(private readonly label: string) {}

  /** Checks an entry against the limits before its content is read, and gives the parts of its path. */
  admit(name: string, size: number): string[] {
    const parts = name.split(/[/\\]/).filter((part) => part !== '' && part !== '.');
    if (/^(?:[/\\]|[a-z]:)|\0/i.test(name) || parts.includes('..'))
      throw this.malformed(`${name} leads out of the archive`);
    this.bytes += size;
    if (++this.count > LIMITS.fileCount) {
      throw new PlugproofError('limit', `${this.label}: more entries than the limit of ${LIMITS.fileCount}`);
    }
    if (parts.length > LIMITS.nesting) {
      throw new PlugproofError('limit', `${this.label}: folders nest deeper than the limit of ${LIMITS.nesting}`);
    }
    if (size > LIMITS.fileBytes) throw tooLarge(`${this.label}: ${name} is larger than`, LIMITS.fileBytes);
    if (this.bytes > LIMITS.archiveExpandedBytes) throw this.expandsTooFar();
    return parts;
  }

  /** A later entry replaces an earlier one of its name, as it does when the archive is unpacked. */
  add(parts: readonly string[], leaf: Leaf): void {
    const path = parts.join('/');
    if (path !== '' && !insert(this.root, path, leaf))
      throw this.malformed(`${path} needs a name to be both a file and a folder`);
  }

  expandsTooFar(): PlugproofError {
    return tooLarge(`${this.label}: it expands past`, LIMITS.archiveExpandedBytes);
  }

  malformed(reason: string, cause?: unknown): PlugproofError {
    return new PlugproofError('malformed', `${this.label}: ${reason}`, { cause });
  }
}
