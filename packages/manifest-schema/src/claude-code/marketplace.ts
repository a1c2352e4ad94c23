import type { Snapshot } from '@plugproof/core';
import type { Field } from '../field.ts';
import { readJson } from '../json-file.ts';
import { checkDistinctNames, checkLocalSource, marketplaceReading } from '../marketplace.ts';
import type { ReadInput, Reading } from '../model.ts';
import { Problems } from '../problems.ts';
import { expectOneOf, expectType, quote, requireKey, unknownKeys } from '../shape.ts';
import { MANIFEST_KEYS } from './manifest.ts';

const FILE = '.claude-plugin/marketplace.json';
const SOURCES: Readonly<Record<string, readonly string[]>> = {
  github: ['repo'],
  url: ['url'],
  'git-subdir': ['url', 'path'],
  npm: ['package'],
  archive: ['url'],
  command: ['command'],
};

export function readClaudeMarketplace({ files }: ReadInput): Reading {
  const log = new Problems(['claude-code']);
  const root = readJson(log, files, FILE, 'reject', ['bom']);
  if (root) {
    if (requireKey(log, root, 'name', 'string', 'reject')) checkName(log, root.get('name'));
    if (requireKey(log, root, 'owner', 'object', 'reject'))
      requireKey(log, root.get('owner'), 'name', 'string', 'reject');
    requireKey(log, root, 'plugins', 'list', 'reject');
    const entries = root.get('plugins').items();
    for (const entry of entries) if (expectType(log, entry, 'object', 'skip')) checkEntry(log, files, root, entry);
    checkDistinctNames(log, entries);
  }
  return marketplaceReading('claude-code-marketplace', log, FILE, root);
}

function checkName(log: Problems, { text = '', at }: Field): void {
  if (!/^[^\s/\\]+$/.test(text))
    log.add(
      'reject',
      'invalid-name',
      at,
      `a marketplace cannot be called ${quote(text)}`,
      'Use letters, digits, hyphens and underscores.',
    );
}

function checkEntry(log: Problems, files: Snapshot, root: Field, entry: Field): void {
  requireKey(log, entry, 'name', 'string', 'skip');
  if (!requireKey(log, entry, 'source', ['string', 'object'], 'skip')) return;
  unknownKeys(log, entry, [...MANIFEST_KEYS, 'source', 'category', 'tags', 'strict'], undefined);
  const source = entry.get('source');
  const kind = source.get('source');
  if (source.text !== undefined)
    checkLocalSource(log, files, root, source, 'skip', root.get('metadata').get('pluginRoot').present);
  else if (requireKey(log, source, 'source', 'string', 'skip') && expectOneOf(log, kind, Object.keys(SOURCES), 'skip'))
    for (const key of SOURCES[kind.text ?? ''] ?? []) requireKey(log, source, key, 'string', 'skip');
}
