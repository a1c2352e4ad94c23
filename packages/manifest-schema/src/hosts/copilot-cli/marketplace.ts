import type { Snapshot } from '@plugproof/core';
import { expectFolder, refuseOutside } from '../../component-path.ts';
import type { Field } from '../../field.ts';
import { readJson } from '../../json-file.ts';
import { checkDistinctNames, checkRemoteSource, marketplaceReading } from '../../marketplace.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { expectPath, inside, kindOf } from '../../paths.ts';
import { Problems } from '../../problems.ts';
import { expectType, expectTypes, quote, requireKey } from '../../shape.ts';
import { withVsCode } from './layout.ts';

/** It takes the first of these that is there. */
const FILES = ['', '.plugin/', '.github/plugin/', '.claude-plugin/'].map((folder) => `${folder}marketplace.json`);
const SOURCES = { github: ['repo'], url: ['url'], 'git-subdir': ['url', 'path'] };
const PATHS = ['string', 'strings', 'object'] as const;
const ENTRY = {
  description: 'string',
  version: 'string',
  author: 'object',
  homepage: 'string',
  license: 'string',
  category: 'string',
  keywords: 'strings',
  tags: 'strings',
  strict: 'boolean',
  skills: PATHS,
  agents: PATHS,
  commands: PATHS,
} as const;

/** Copilot CLI 1.0.102 refuses the whole file for one malformed entry. */
export function readCopilotMarketplace(input: ReadInput): Reading {
  const { files } = input;
  const log = new Problems(['copilot-cli']);
  const file = FILES.find((path) => kindOf(files, path) === 'file');
  const root = file ? readJson(log, files, file, 'reject') : undefined;
  if (!file) {
    const fix = 'Add .github/plugin/marketplace.json.';
    log.add('reject', 'no-manifest', { file: '.' }, 'Copilot finds no marketplace here', fix);
  }
  if (root) {
    const shape = new Problems(log.hosts);
    checkShape(shape, root);
    for (const problem of shape.list) log.push({ ...problem, effect: 'reject' });
    for (const entry of root.get('plugins').items()) checkFolder(log, files, root, entry.get('source'));
  }
  return withVsCode(marketplaceReading('copilot-cli-marketplace', log, file ?? '', root), input);
}

function checkShape(log: Problems, root: Field): void {
  checkName(log, root, 'marketplace');
  if (requireKey(log, root, 'owner', 'object', 'reject'))
    requireKey(log, root.get('owner'), 'name', 'string', 'reject');
  requireKey(log, root, 'plugins', 'list', 'reject');
  const entries = root.get('plugins').items();
  for (const entry of entries.filter((item) => expectType(log, item, 'object', 'reject'))) {
    checkName(log, entry, 'plugin');
    expectTypes(log, entry, ENTRY, 'reject');
    if (entry.get('author').object) requireKey(log, entry.get('author'), 'name', 'string', 'reject');
    if (requireKey(log, entry, 'source', ['string', 'object'], 'reject') && entry.get('source').object)
      checkRemoteSource(log, entry.get('source'), SOURCES);
  }
  checkDistinctNames(log, entries);
}

function checkName(log: Problems, parent: Field, what: string): void {
  const { text = '', at } = parent.get('name');
  if (!requireKey(log, parent, 'name', 'string', 'reject') || /^[a-z0-9.-]{1,64}$/i.test(text)) return;
  const fix = 'Use up to 64 letters, digits, hyphens and dots.';
  log.add('reject', 'invalid-name', at, `a ${what} cannot be called ${quote(text)}`, fix);
}

/** `pluginRoot` goes before every path, also one that starts with `./`. */
function checkFolder(log: Problems, files: Snapshot, root: Field, source: Field): void {
  if (source.text === undefined) return;
  const folder = inside(source.text, root.get('metadata', 'pluginRoot').text);
  if (folder === undefined) refuseOutside(log, source, 'marketplace', 'skip');
  else if (expectPath(log, files, folder, source.at, 'skip')) expectFolder(log, files, folder, source);
}
