import { posix } from 'node:path';
import { PlugproofError, toPointer, valueAt } from '@plugproof/core';
import { literalPattern } from '@plugproof/core/internal';
import { readDocument, type Target } from '@plugproof/manifest-schema';
import { readText } from '@plugproof/manifest-schema/internal';
import { folderOfKey, RELEASE_PLEASE_MANIFESTS } from '../release-tools/release-please.ts';
import { TEMPLATE, VERSION, type VersionSite } from './site.ts';

/** An entry of `versionFiles`, with its path from the root of the tree. */
export interface VersionFile {
  readonly path: string;
  /** Literal text around `{version}`. */
  readonly pattern?: string;
  readonly pointer?: string;
}

export const fromTarget = ({ dir }: Target, path: string) => posix.relative(`/${dir}`, `/${path}`);

/** The places that an entry names. With neither pattern nor pointer, they are those that have one of `versions`. */
export function namedSites(
  target: Target,
  { path, pattern, pointer }: VersionFile,
  versions: readonly string[],
): VersionSite[] {
  const fault = (reason: string, hint?: string) =>
    new PlugproofError('config', `versionFiles: ${path} ${reason}`, { hint });
  if (!target.tree.entry(path))
    throw fault(target.tree.leftOut(path) ? 'is ignored by git' : 'is not a file of this project');
  const file = fromTarget(target, path);
  if (pointer !== undefined) {
    const version = valueAt(readDocument(target.tree, path)?.value, pointer);
    if (typeof version !== 'string')
      throw fault(
        `is not JSON with a string at ${pointer}`,
        'A pointer is like /a/0/version. For other files, give a "pattern".',
      );
    const [found] = new RegExp(`(?:${VERSION}|${TEMPLATE})$`).exec(version) ?? [];
    if (found === undefined) throw fault(`has no version at ${pointer}`);
    return [{ kind: 'source', version: found, at: { file, pointer } }];
  }
  const { text, unreadable } = readText(target.tree, path);
  if (unreadable) throw fault(`cannot be read: ${unreadable}`);
  const sites = Array.from(
    text.matchAll(finderOf(pattern, versions)),
    ({ 1: before = '', 2: version = '', index }) => ({
      kind: 'source' as const,
      version,
      at: { file, offset: index + before.length, length: version.length },
    }),
  );
  if (sites.length > 0) return sites;
  throw pattern === undefined
    ? fault(
        `does not state ${versions[0]}`,
        'Give a "pattern", such as "VERSION = {version}", to find any version there.',
      )
    : fault(`has nothing like ${pattern}`);
}

/** Its first group is the text before the version, and its second is the version. */
function finderOf(pattern: string | undefined, versions: readonly string[]): RegExp {
  if (pattern === undefined)
    return new RegExp(
      `()(?<!\\d|\\d\\.)(${versions.map(literalPattern).join('|')})(?!\\w|\\.\\d|-(?:alpha|beta|rc|dev))`,
      'g',
    );
  const [before = '', after = ''] = pattern.split('{version}').map(literalPattern);
  return new RegExp(`(${before})(${VERSION}|${TEMPLATE})(?=${after})`, 'g');
}

/** The package's line in release-please's manifest, from which that tool counts the next version. */
export const recordSites = (target: Target): VersionSite[] =>
  RELEASE_PLEASE_MANIFESTS.flatMap((path) =>
    Object.entries(readDocument(target.tree, path)?.value ?? {}).flatMap(([key, version]): VersionSite[] =>
      folderOfKey(key) === target.dir && typeof version === 'string'
        ? [{ kind: 'record', version, at: { file: fromTarget(target, path), pointer: toPointer(key) } }]
        : [],
    ),
  );
