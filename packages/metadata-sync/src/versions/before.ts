import { valueAt } from '@plugproof/core';
import { type Listing, parseDocument } from '@plugproof/manifest-schema';
import { readPyproject } from './packages.ts';
import { versionInModule } from './python-source.ts';
import type { VersionSite } from './site.ts';

/** What a package file or manifest said at this site, given the text that its file once had. */
export function versionBefore({ at }: VersionSite, text: string, listings: readonly Listing[] = []): unknown {
  if (at.file.endsWith('.py')) return versionInModule(at.file, text, '(?:__version__|VERSION)')?.version;
  if (at.pointer === undefined) return readPyproject(text).site?.version;
  const { value } = parseDocument(at.file, Buffer.from(text));
  const listing = listings.find((each) => each.at.file === at.file && at.pointer?.startsWith(`${each.at.pointer}/`));
  if (!listing) return valueAt(value, at.pointer);
  // Entries move when others are added, so this one is found by its name.
  const entries = valueAt(value, '/plugins');
  const entry = Array.isArray(entries) && entries.find((each) => valueAt(each, '/name') === listing.entry.name);
  return valueAt(entry, at.pointer.slice(listing.at.pointer.length));
}
