import type { Field } from '../../field.ts';
import { peekJson } from '../../json-file.ts';
import type { ReadInput } from '../../model.ts';
import { inside } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import { expectType, quote, requireKey } from '../../shape.ts';

/** `NAME`, `NAME@MARKETPLACE`, and either with a range after `@^`. */
const WRITTEN = /^([\w.-]+)(?:@([\w.-]+))?(?:@\^[^@]*)?$/;

/** Claude Code loads nothing of a plugin while a plugin that it depends on is absent. */
export function checkDependencies(log: Problems, input: ReadInput, dependencies: readonly Field[]): void {
  const marketplace = dependencies.length > 0 ? marketplaceOf(input) : undefined;
  const entries = marketplace?.get('plugins').items() ?? [];
  const listed = new Set(entries.map((entry) => entry.get('name').text));
  for (const dependency of dependencies) {
    const wanted = readDependency(log, dependency);
    // What another marketplace lists cannot be seen from here.
    if (!wanted || !marketplace || (wanted.from && wanted.from !== marketplace.get('name').text)) continue;
    if (listed.has(wanted.name)) continue;
    const message = `the plugin depends on ${quote(wanted.name)}, which its marketplace does not list`;
    const fix = 'List that plugin, name its "marketplace", or remove it. "dependencies" takes only plugins.';
    log.add('reject', 'invalid-value', dependency.at, message, fix);
  }
}

function marketplaceOf({ tree, dir, listings }: ReadInput): Field | undefined {
  const listing = listings.find(({ format }) => format === 'claude-code-marketplace');
  const file = listing && inside(listing.at.file, dir);
  return file ? peekJson(tree, file) : undefined;
}

function readDependency(log: Problems, field: Field): { name: string; from?: string } | undefined {
  if (!expectType(log, field, ['string', 'object'], 'reject')) return undefined;
  if (field.object && !requireKey(log, field, 'name', 'string', 'reject')) return undefined;
  const written = field.text ?? field.get('name').text ?? '';
  const [, name, from = field.get('marketplace').text] = WRITTEN.exec(written) ?? [];
  if (name) return { name, from };
  const fix = 'Write NAME or NAME@MARKETPLACE. "dependencies" takes only plugins.';
  log.add('reject', 'invalid-name', field.at, `${quote(written)} is not the name of a plugin`, fix);
  return undefined;
}
