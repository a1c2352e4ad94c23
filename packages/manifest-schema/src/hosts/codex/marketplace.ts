import type { Snapshot } from '@plugproof/core';
import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import { localSource } from '../../listings.ts';
import {
  checkDistinctNames,
  checkLocalSource,
  checkRemoteSource,
  marketplaceReading,
  refuseName,
} from '../../marketplace.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { kindOf } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { expectOneOf, expectType, expectTypes, quote, requireKey } from '../../shape.ts';
import { checkPluginName } from './manifest.ts';

/** In the order that Codex tries them. */
const FILES = [
  '.agents/plugins/marketplace.json',
  '.agents/plugins/api_marketplace.json',
  '.claude-plugin/marketplace.json',
  '.cursor-plugin/marketplace.json',
] as const;
const SOURCES: Readonly<Record<string, readonly string[]>> = {
  local: ['path'],
  url: ['url'],
  'git-subdir': ['url', 'path'],
  npm: ['package'],
};
const POLICIES = {
  installation: ['AVAILABLE', 'NOT_AVAILABLE', 'INSTALLED_BY_DEFAULT'],
  authentication: ['ON_INSTALL', 'ON_USE'],
};

export function readCodexMarketplace({ files }: ReadInput): Reading {
  const log = new Problems(['codex']);
  const file = FILES.find((path) => kindOf(files, path)) ?? FILES[0];
  const root = readJson(log, files, file, 'reject');
  if (root) {
    if (requireKey(log, root, 'name', 'string', 'reject')) checkName(log, root.get('name'));
    requireKey(log, root, 'plugins', 'list', 'reject');
    expectTypes(log, root, { interface: 'object' }, 'reject', { nullable: true });
    const entries = root.get('plugins').items();
    for (const entry of entries) if (expectType(log, entry, 'object', 'reject')) checkEntry(log, files, root, entry);
    checkDistinctNames(log, entries);
  }
  return marketplaceReading('codex-marketplace', log, file, root);
}

function checkName(log: Problems, name: Field): void {
  const { text = '', at } = name;
  if (!/^[\w-]+$/.test(text)) refuseName(log, name);
  // Codex reserves the name for its maker, and a working tree does not show who publishes it.
  else if (text === 'openai-curated')
    log.add(
      'advice',
      'invalid-name',
      at,
      `Codex loads a marketplace called ${quote(text)} only from OpenAI's own source`,
      'In a fork, choose another name.',
    );
}

function checkEntry(log: Problems, files: Snapshot, root: Field, entry: Field): void {
  if (requireKey(log, entry, 'name', 'string', 'reject')) checkPluginName(log, entry.get('name'), 'skip');
  expectTypes(log, entry, { category: 'string', policy: 'object' }, 'reject', { nullable: true });
  for (const [key, choices] of Object.entries(POLICIES)) expectOneOf(log, entry.get('policy', key), choices, 'reject');
  const source = entry.get('source');
  if (!requireKey(log, entry, 'source', ['string', 'object'], source.present ? 'skip' : 'reject')) return;
  const local = localSource(entry);

  if (local) checkLocalSource(log, files, root, local, 'skip');
  else checkRemoteSource(log, source, SOURCES);
}
