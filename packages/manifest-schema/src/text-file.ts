import { decodeText, LIMITS, type Snapshot } from '@plugproof/core';

/** A file's text, to look for a sign in. Undefined when it is absent, too large or cannot be read. */
export function textOf(files: Snapshot, file: string): string | undefined {
  const entry = files.entry(files.resolve(file) ?? file);
  if (!entry || entry.size > LIMITS.documentBytes) return undefined;
  try {
    return decodeText(files.read(file)).text;
  } catch {
    return undefined;
  }
}
