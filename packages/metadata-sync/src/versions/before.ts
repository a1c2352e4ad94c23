import { valueAt } from '@plugproof/core';
import { parseDocument } from '@plugproof/manifest-schema';
import { readPyproject } from './packages.ts';
import type { VersionSite } from './site.ts';

/** What a package file or manifest said at this site, given the text that its file once had. */
export function versionBefore({ at }: VersionSite, text: string): unknown {
  if (at.pointer === undefined) return readPyproject(text).site?.version;
  return valueAt(parseDocument(at.file, Buffer.from(text)).value, at.pointer);
}
