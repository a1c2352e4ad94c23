import { closeSync, constants, existsSync, openSync, readSync } from 'node:fs';
import { orUndefined } from '../errors.ts';

const MAX_TEXT = 16 * 1024 * 1024;

/** Undefined when the file cannot be read. A FIFO or a device cannot hang it. */
export function readText(path: string): string | undefined {
  const fd = existsSync(path)
    ? orUndefined(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK))
    : undefined;
  if (fd === undefined) return undefined;
  const text = orUndefined(() => {
    const chunks: Buffer[] = [];
    for (let total = 0; total < MAX_TEXT; ) {
      const chunk = Buffer.allocUnsafe(4000);
      const length = readSync(fd, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
      total += length;
    }
    return Buffer.concat(chunks).toString();
  });
  closeSync(fd);
  return text;
}
