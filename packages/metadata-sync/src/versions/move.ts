import { fromPointer, PlugproofError, valueAt } from '@plugproof/core';
import { literalPattern } from '@plugproof/core/internal';
import { parseDocument } from '@plugproof/manifest-schema';
import { jsonSpans } from '@plugproof/manifest-schema/internal';
import { textEdit } from '../text-edit.ts';
import { isStamped, type VersionSite } from './site.ts';

/** A package.json with another version. */
export function withVersion(manifest: Uint8Array, to: string): Uint8Array {
  const at = { file: 'package.json', pointer: '/version' };
  const version = valueAt(parseDocument(at.file, manifest).value, at.pointer);
  if (typeof version !== 'string') return manifest;
  return textEdit(at.file, manifest, (text) => move(at.file, text, [{ site: { kind: 'package', version, at }, to }]))
    .after;
}

export interface Move {
  readonly site: VersionSite;
  readonly to: string;
}

/** A file's text with the new version at each site. */
export function move(file: string, text: string, moves: readonly Move[]): string {
  const find = moves.some(({ site }) => site.at.offset === undefined) ? jsonSpans(text) : undefined;
  const byOffset = new Map<number, Move>();
  for (const one of moves) {
    const { pointer = '', offset, length = 0 } = one.site.at;
    const span = offset === undefined ? find?.(fromPointer(pointer), false) : { offset, length };
    const found = span ? offsetsIn(text.slice(span.offset, span.offset + span.length), one.site.version) : [];
    if (!span || found.length === 0) {
      throw new PlugproofError('malformed', `${file}: the version ${one.site.version} is not written plainly`);
    }
    for (const within of found) byOffset.set(span.offset + within, one);
  }
  return [...byOffset]
    .sort(([a], [b]) => b - a)
    .reduce((done, [at, { site, to }]) => {
      // A tag such as `image:v1.2.0` has its `v` already.
      const bare = site.kind === 'manifest' || site.kind === 'listing' ? to : to.replace(/^v/, '');
      return done.slice(0, at) + bare + done.slice(at + site.version.length);
    }, text);
}

/** A version ends its string. A template may stand in a URL more than once, and an empty blank is inside the quotes. */
function offsetsIn(text: string, version: string): number[] {
  if (version === '') return [1];
  const all = Array.from(text.matchAll(new RegExp(literalPattern(version), 'g')), ({ index }) => index);
  return isStamped(version) ? all : all.slice(-1);
}
