import { decodeText, LIMITS, type Snapshot } from '@plugproof/core';

let reuse: Buffer | undefined;

/** A file that is to be parsed. The bytes hold only until the next call, so decode them at once. */
export function documentBytes(files: Pick<Snapshot, 'read'>, file: string): Uint8Array {
  reuse ??= Buffer.allocUnsafeSlow(2 ** 18);
  return files.read(file, { reuse, limit: LIMITS.documentBytes });
}

/** A file's text, to look for a sign in. Undefined when it is absent, too large or cannot be read. */
export function textOf(files: Snapshot, file: string): string | undefined {
  if (!files.entry(files.resolve(file) ?? file)) return undefined;
  try {
    return decodeText(documentBytes(files, file)).text;
  } catch {
    return undefined;
  }
}
