import { closeSync, constants, openSync, readSync } from 'node:fs';
import { orUndefined } from '../errors.ts';

const MAX_TEXT = 16 * 1024 * 1024;

/** Up to `limit` bytes, or undefined when the file cannot be read. A FIFO or a device cannot hang it. */
export function readStart(path: string, limit: number): Buffer | undefined {
  const fd = orUndefined(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  const bytes = orUndefined(() => {
    const chunks: Buffer[] = [];
    for (let total = 0; total < limit; ) {
      const chunk = Buffer.allocUnsafe(Math.min(4000, limit - total));
      const length = readSync(fd, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
      total += length;
    }
    return Buffer.concat(chunks);
  });
  closeSync(fd);
  return bytes;
}

export const readText = (path: string): string | undefined => readStart(path, MAX_TEXT)?.toString();
