import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeScratch, type TemporaryFolder, writing } from '../../scratch.ts';
import { DiskLeaf } from '../../snapshot/disk.ts';
import { memoryLeaf } from '../../snapshot/memory.ts';
import type { Leaf } from '../../snapshot/tree.ts';
import type { ArtifactContext } from '../../types.ts';

const MEMORY_BYTES = 32 * 2 ** 20;

/** Keeps the contents of an archive: in memory while they are small, then in numbered temporary files. */
export class Spool {
  private scratch: TemporaryFolder | undefined;
  private held = 0;
  private spilled = 0;

  constructor(private readonly context: ArtifactContext) {}

  /** Takes the content of one file of a known size, a piece at a time. */
  store(size: number, executable: boolean): { readonly leaf: Leaf; write(piece: Buffer): void } {
    if (size === 0 || this.held + size <= MEMORY_BYTES) {
      this.held += size;
      const content = Buffer.alloc(size);
      let filled = 0;
      return {
        leaf: memoryLeaf({ content, executable }),
        write(piece) {
          filled += piece.copy(content, filled);
        },
      };
    }
    this.scratch ??= makeScratch(this.context);
    const path = join(this.scratch.path, String(this.spilled++));
    return {
      leaf: new DiskLeaf(path, executable),
      write: (piece) => writing(path, () => writeFileSync(path, piece, { flag: 'a', mode: 0o600 })),
    };
  }

  close(): void {
    this.scratch?.remove();
  }
}
