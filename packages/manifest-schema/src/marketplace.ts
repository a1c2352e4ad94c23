import type { Snapshot } from '@plugproof/core';
import { expectFolder } from './component-path.ts';
import type { Field } from './field.ts';
import { folderInOwnRepository, sourceFolder } from './listings.ts';
import type { Format, Reading, Unrun } from './model.ts';
import { expectPath } from './paths.ts';
import type { Effect, Problems } from './problems.ts';
import { readingOf } from './reader.ts';
import { expectOneOf, quote, requireKey } from './shape.ts';

export const REMOTE_ADDRESS = /^(?:\w+:\/\/|git@)/;

/** Checks that a local entry names a folder of the repository. */
export function checkLocalSource(
  log: Problems,
  files: Snapshot,
  marketplace: Field,
  source: Field,
  malformed: Effect,
  bareAllowed = false,
): void {
  const text = source.text ?? '';
  const folder = sourceFolder(marketplace, text);
  if (folder === undefined || text.split('/').includes('..')) {
    const fix = 'Start from the folder that holds the marketplace\'s dot folder, and use no "..".';
    log.add(malformed, 'invalid-path', source.at, `${quote(text)} is not a path below the marketplace's root`, fix);
  } else if (!text.startsWith('./') && text !== '.' && !bareAllowed) {
    log.add(malformed, 'invalid-path', source.at, `${quote(text)} does not start with "./"`, `Write "./${folder}".`);
  } else if (expectPath(log, files, folder, source.at, 'skip')) expectFolder(log, files, folder, source);
}

export function checkDistinctNames(log: Problems, entries: readonly Field[]): void {
  const seen = new Set<string>();
  for (const { text, at } of entries.map((entry) => entry.get('name'))) {
    if (text === undefined) continue;
    if (seen.has(text))
      log.add(
        'skip',
        'duplicate-name',
        at,
        `an earlier entry is also called ${quote(text)}, so this one cannot be installed`,
      );
    seen.add(text);
  }
}

/** A marketplace's own version is not any plugin's, so the reading has none. */
export const marketplaceReading = (format: Format, log: Problems, file: string, root: Field | undefined): Reading =>
  readingOf(format, log, file, root, { version: undefined, unrun: remotePlugins(root) });

const remotePlugins = (root: Field | undefined): Unrun[] =>
  (root?.get('plugins').items() ?? [])
    .filter((entry) => isRemote(entry.get('source')) && !folderInOwnRepository(entry.get('source')))
    .map((entry) => ({ kind: 'remote-plugin', name: entry.get('name').text ?? entry.name }));

const isRemote = (source: Field): boolean =>
  source.object ? (source.get('source').text ?? 'local') !== 'local' : REMOTE_ADDRESS.test(source.text ?? '');

/** Checks a source that is fetched. `kinds` gives the keys that each kind needs. */
export function checkRemoteSource(
  log: Problems,
  source: Field,
  kinds: Readonly<Record<string, readonly string[]>>,
): void {
  const kind = source.get('source');
  if (requireKey(log, source, 'source', 'string', 'skip') && expectOneOf(log, kind, Object.keys(kinds), 'skip'))
    for (const key of kinds[kind.text ?? ''] ?? []) requireKey(log, source, key, 'string', 'skip');
}

export function refuseName(log: Problems, { text = '', at }: Field): void {
  const fix = 'Use letters, digits, hyphens and underscores.';
  log.add('reject', 'invalid-name', at, `a marketplace cannot be called ${quote(text)}`, fix);
}

export function refusePluginName(log: Problems, { text = '', at }: Field, effect: Effect): void {
  const fix = 'Use lower-case letters, digits and hyphens.';
  log.add(effect, 'invalid-name', at, `a plugin cannot be called ${quote(text)}`, fix);
}
