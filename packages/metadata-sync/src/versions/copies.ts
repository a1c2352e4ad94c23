// Further copies of a package's version. No host that we know reads them, so they are never drift, but a release moves them.
import { posix } from 'node:path';
import { toPointer, valueAt } from '@plugproof/core';
import { literalPattern } from '@plugproof/core/internal';
import { readDocument, type Target, textOf } from '@plugproof/manifest-schema';
import { toolFolderOf } from '../release-tools/all.ts';
import { extraFilesOf } from '../release-tools/release-please.ts';
import { fromTarget } from './named-files.ts';
import type { VersionSite } from './site.ts';

/** The places that state `version` in other hosts' manifests, and in release-please's `extra-files`. */
export const copySites = (target: Target, version: string): VersionSite[] => [
  ...(target.files.list('') ?? [])
    .filter((name) => /^(?:\.[\w-]+-plugin|plugin\.json)$/.test(name))
    .map((name) => posix.join(target.dir, name, name === 'plugin.json' ? '' : 'plugin.json'))
    .flatMap((path) => atPointer(target, path, '/version', version)),
  ...extraFilesOf(toolFolderOf(target.tree), target.dir).flatMap(({ path, jsonpath }) =>
    jsonpath === undefined ? marked(target, path, version) : atPointer(target, path, pointerOf(jsonpath), version),
  ),
];

function atPointer(target: Target, path: string, pointer: string, version: string): VersionSite[] {
  const value = path.endsWith('.json') ? valueAt(readDocument(target.tree, path)?.value, pointer) : undefined;
  const holds = typeof value === 'string' && new RegExp(`(?<![\\d.])${literalPattern(version)}$`).test(value);
  return holds ? [{ kind: 'source', version, at: { file: fromTarget(target, path), pointer } }] : [];
}

/** For a plain path, such as `$.packages[0]['version']`. One with a wildcard or a filter leads to no value. */
const pointerOf = (jsonpath: string): string => toPointer(...(jsonpath.match(/[^$.[\]'"]+/g) ?? []));

const MARKED = /x-release-please-start-version[\s\S]*?x-release-please-end|^.*x-release-please-version.*$/gm;

/** The version on a line, or in a block, that a comment of release-please's marks. */
function marked(target: Target, path: string, version: string): VersionSite[] {
  const whole = new RegExp(`(?<![\\d.])${literalPattern(version)}(?!\\w|\\.\\d)`, 'g');
  return [...(textOf(target.tree, path) ?? '').matchAll(MARKED)].flatMap((part) =>
    Array.from(part[0].matchAll(whole), ({ index }) => ({
      kind: 'source' as const,
      version,
      at: { file: fromTarget(target, path), offset: part.index + index, length: version.length },
    })),
  );
}
