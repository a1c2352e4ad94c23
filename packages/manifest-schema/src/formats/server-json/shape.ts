import { valueAt } from '@plugproof/core';
import type { Field } from '../../field.ts';
import type { Problems } from '../../problems.ts';
import { reportViolation } from '../../schema/report.ts';
import { type CompiledSchema, type SchemaViolation, violations } from '../../schema/violations.ts';
import { quote } from '../../shape.ts';
import { december, july, lateSeptember, midSeptember, october } from './validate.generated.js';
import { isStamp } from './versions.ts';

export const SCHEMAS: Readonly<Record<string, CompiledSchema>> = {
  '2025-07-09': july,
  '2025-09-16': midSeptember,
  '2025-09-29': lateSeptember,
  '2025-10-11': october,
  '2025-10-17': october,
  '2025-12-11': december,
};
const NEWEST = '2025-12-11';
const USE_NEWEST = `Set "$schema" to https://static.modelcontextprotocol.io/schemas/${NEWEST}/server.schema.json.`;

/** Holds an entry against the schema that it names. Gives the violations that only an unfilled placeholder causes. */
export function checkShape(log: Problems, root: Field): SchemaViolation[] {
  const date = /^https:\/\/static\.modelcontextprotocol\.io\/schemas\/([\d-]+)\/server\.schema\.json$/.exec(
    root.get('$schema').text ?? '',
  )?.[1];
  const old = outdatedKey(root);
  if (old) {
    const message = `the registry no longer takes entries in the old form that ${quote(old.name)} belongs to`;
    const fix = `Write the keys in camelCase: version, registryType, identifier, transport. ${USE_NEWEST}`;
    log.add('reject', 'registry-schema', old.keyAt, message, fix);
  } else checkDate(log, root.get('$schema'), date);

  const unknownToday = new Set(violations(december, root.value).map(({ pointer }) => pointer));
  const stamped: SchemaViolation[] = [];
  for (const violation of violations(schemaFor(date, old), root.value)) {
    const { kind, pointer, suggestion } = violation;
    const value = valueAt(root.value, pointer);
    // Rewriting the entry in the current form mends these too, so they are not reported separately.
    if (old && (kind === 'missing' || kind === 'unknown-key')) continue;
    if (kind === 'invalid' && pointer !== '/description' && typeof value === 'string' && isStamp(value))
      stamped.push(violation);
    else if (kind !== 'unknown-key') reportViolation(log, root.file, violation, 'reject');
    else if (unknownToday.has(pointer))
      reportViolation(
        log,
        root.file,
        violation,
        suggestion ? 'objection' : 'advice',
        'Remove it: publishing drops it.',
      );
  }
  return stamped;
}

/** The registry reads camelCase whatever the date, so that is how a July entry without snake_case keys is judged. */
function schemaFor(date = NEWEST, old?: Field): CompiledSchema {
  if (old) return july;
  return date === '2025-07-09' ? midSeptember : (SCHEMAS[date] ?? december);
}

/** A key that stands in the place of one that publishing needs. */
function outdatedKey(root: Field): Field | undefined {
  const packages = root
    .get('packages')
    .items()
    .filter((item) => !item.get('registryType').present);
  return [
    ...(root.get('version').present ? [] : [root.get('version_detail')]),
    ...packages.flatMap((item) => [item.get('registry_type'), item.get('registry_name')]),
  ].find((field) => field.present);
}

function checkDate(log: Problems, schema: Field, date = ''): void {
  if (date === NEWEST || (schema.present && schema.text === undefined)) return;
  if (!schema.present)
    log.add('reject', 'registry-schema', schema.at, '"$schema" is missing, and the registry asks for it', USE_NEWEST);
  else if (Object.hasOwn(SCHEMAS, date))
    log.add('objection', 'registry-schema', schema.at, `the schema of ${date} is deprecated`, USE_NEWEST);
  else if (date > NEWEST) {
    const message = `the schema of ${date} is not one that plugproof knows, so that of ${NEWEST} was used`;
    log.add('objection', 'registry-schema', schema.at, message, 'Check the date.');
  } else
    log.add('reject', 'registry-schema', schema.at, '"$schema" names no schema that the registry takes', USE_NEWEST);
}
