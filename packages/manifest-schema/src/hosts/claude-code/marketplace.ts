import type { Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import {
  checkDistinctNames,
  checkLocalSource,
  checkRemoteSource,
  marketplaceReading,
  refuseName,
  refusePluginName,
} from '../../marketplace.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { Problems } from '../../problems.ts';
import { expectType, expectTypes, quote, requireKey, unknownKeys } from '../../shape.ts';
import { isAnthropic, MANIFEST_KEYS, METADATA } from './manifest.ts';

const FILE = '.claude-plugin/marketplace.json';
const SOURCES: Readonly<Record<string, readonly string[]>> = {
  github: ['repo'],
  url: ['url'],
  'git-subdir': ['url', 'path'],
  npm: ['package'],
  archive: ['url'],
  command: ['command'],
};

const ENTRY = { ...METADATA, version: 'string', category: 'string', tags: 'strings', strict: 'boolean' } as const;
const RESERVED =
  /official[\W_]*(?:anthropic|claude)|(?:anthropic|claude)[\W_]*official|^(?:anthropic|claude)[\W_]*(?:marketplace|plugins)|^(?:claude-code-(?:marketplace|plugins)|claude-community|claude-for-legal|(?:anthropic-)?agent-skills|(?:knowledge-work|financial-services|first-party)-plugins|life-sciences|healthcare)$/i;

export function readClaudeMarketplace({ files }: ReadInput): Reading {
  const log = new Problems(['claude-code']);
  const root = readJson(log, files, FILE, 'reject', ['bom']);
  if (root) {
    if (requireKey(log, root, 'name', 'string', 'reject')) checkName(log, root.get('name'), root.get('owner'));
    if (requireKey(log, root, 'owner', 'object', 'reject'))
      requireKey(log, root.get('owner'), 'name', 'string', 'reject');
    requireKey(log, root, 'plugins', 'list', 'reject');
    const entries = root.get('plugins').items();
    for (const entry of entries) if (expectType(log, entry, 'object', 'skip')) checkEntry(log, files, root, entry);
    checkDistinctNames(log, entries);
  }
  return marketplaceReading('claude-code-marketplace', log, FILE, root);
}

function checkName(log: Problems, name: Field, owner: Field): void {
  const { text = '', at } = name;
  if (!/^[!-~]+$/.test(text) || /[/\\]|\.\.|^(?:inline|builtin)$/.test(text)) refuseName(log, name);
  else if (RESERVED.test(text) && !isAnthropic(owner))
    log.add(
      'reject',
      'invalid-name',
      at,
      `the name ${quote(text)} is reserved for Anthropic's own marketplaces`,
      'Start the name with your own.',
    );
}

function checkEntry(log: Problems, files: Snapshot, root: Field, entry: Field): void {
  const name = entry.get('name');
  if (requireKey(log, entry, 'name', 'string', 'skip') && !/^[^ ]+$/.test(name.text ?? ''))
    refusePluginName(log, name, 'skip');
  expectTypes(log, entry, ENTRY, 'skip');
  if (!requireKey(log, entry, 'source', ['string', 'object'], 'skip')) return;
  unknownKeys(log, entry, [...MANIFEST_KEYS, 'source', ...Object.keys(ENTRY)], undefined);
  const source = entry.get('source');

  if (source.text !== undefined)
    checkLocalSource(log, files, root, source, 'skip', root.get('metadata', 'pluginRoot').present);
  else checkRemoteSource(log, source, SOURCES);
}
