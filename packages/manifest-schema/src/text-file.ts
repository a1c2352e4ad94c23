import { type DecodedText, decodeText, LIMITS, reasonOf, type Snapshot } from '@plugproof/core';
import { throwIfOutOfDescriptors } from '@plugproof/core/internal';

export interface TextFile extends DecodedText {
  /** Why it cannot be read, without the file's name. `text` is then empty. */
  readonly unreadable?: string;
}

let reuse: Buffer | undefined;

/**
 * The text of a file that is to be parsed. It throws only for a fault of the machine, which says nothing of the file.
 * With `refuseUnmarked`, UTF-16 without a byte-order mark is unreadable.
 */
export function readText(files: Pick<Snapshot, 'read'>, file: string, { refuseUnmarked = false } = {}): TextFile {
  reuse ??= Buffer.allocUnsafeSlow(2 ** 18);
  try {
    return decodeText(files.read(file, { reuse, limit: LIMITS.documentBytes }), refuseUnmarked ? file : undefined);
  } catch (error) {
    throwIfOutOfDescriptors(error);
    const reason = reasonOf(error);
    return { text: '', encoding: 'utf-8', unreadable: reason.split(`${file}: `).at(-1) || reason };
  }
}

/** A file's text, to look for a sign in. Undefined when it is absent, too large or cannot be read. */
export function textOf(files: Snapshot, file: string): string | undefined {
  if (!files.entry(files.resolve(file) ?? file)) return undefined;
  const { text, unreadable } = readText(files, file);
  return unreadable ? undefined : text;
}
