import { readJson } from '../../json-file.ts';
import { localSource } from '../../listings.ts';
import { checkDistinctNames, checkLocalSource, marketplaceReading, REMOTE_ADDRESS } from '../../marketplace.ts';
import type { ReadInput, Reading } from '../../model.ts';
import { Problems } from '../../problems.ts';
import { reportViolation } from '../../schema/report.ts';
import { type SchemaViolation, violations } from '../../schema/violations.ts';
import { marketplace as schema } from './validate.generated.js';

const FILE = '.cursor-plugin/marketplace.json';
const HOSTS = ['cursor'] as const;

export function readCursorMarketplace({ files }: ReadInput): Reading {
  const log = new Problems(HOSTS);
  const root = readJson(log, files, FILE, 'reject', ['bom']);
  for (const violation of root ? violations(schema, root.value) : []) {
    // Cursor's manual lets an entry carry the fields of a manifest, although its schema does not.
    const documented =
      violation.kind === 'unknown-key' && !violation.suggestion && /^\/plugins\/|^\/\$schema$/.test(violation.pointer);
    if (!documented) reportViolation(log, FILE, violation, effectOf(violation));
  }
  const entries = root?.get('plugins').items() ?? [];
  checkDistinctNames(log, entries);
  for (const source of entries.map(localSource)) {
    if (root && source?.text && !REMOTE_ADDRESS.test(source.text))
      checkLocalSource(log, files, root, source, 'skip', true);
  }
  return marketplaceReading('cursor-marketplace', log, FILE, root);
}

function effectOf({ kind, pointer }: SchemaViolation) {
  if (pointer === '/plugins' || (pointer === '/name' && kind === 'missing')) return 'reject';
  return kind === 'missing' && pointer.startsWith('/plugins/') ? 'skip' : 'objection';
}
