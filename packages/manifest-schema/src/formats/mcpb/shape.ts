import type { Field } from '../../field.ts';
import type { Problems } from '../../problems.ts';
import { reportViolation } from '../../schema/report.ts';
import { type SchemaViolation, violations } from '../../schema/violations.ts';
import { validate } from './validate.generated.js';

/** The manifest version that brought each key. */
const SINCE = { privacy_policies: '0.2', icons: '0.3', localization: '0.3', _meta: '0.3' };

const versionOf = (root: Field): Field =>
  root.get(root.get('manifest_version').present ? 'manifest_version' : 'dxt_version');

/** What the schema of the manifest's own version objects to. */
export function manifestViolations(root: Field): SchemaViolation[] {
  const version = versionOf(root).text ?? '0.4';
  const needs = (kind: SchemaViolation['kind'], pointer: string, what: string, first: string): SchemaViolation[] =>
    /^0\.\d$/.test(version) && version < first
      ? [{ kind, pointer, message: `${what} needs "manifest_version" ${first} or later` }]
      : [];
  return [
    ...violations(validate, root.value),
    ...Object.entries(SINCE).flatMap(([key, first]) =>
      root.get(key).present ? needs('unknown-key', `/${key}`, `"${key}"`, first) : [],
    ),
    ...(isUv(root) ? needs('invalid', '/server/type', 'the type "uv"', '0.4') : []),
  ];
}

export function checkShape(log: Problems, root: Field): void {
  const version = root.get('manifest_version');
  if (!versionOf(root).present)
    log.add('reject', 'missing-field', version.at, '"manifest_version" is missing', 'Add "manifest_version": "0.3".');
  for (const violation of manifestViolations(root)) {
    if (violation.kind === 'unknown-key') {
      // `mcpb pack` refuses these. Whether Claude Desktop does is not known.
      reportViolation(
        log,
        root.file,
        violation,
        'objection',
        'Remove it, or raise the version: mcpb validate refuses it.',
      );
    } else if (violation.pointer === '/server/mcp_config' && violation.kind === 'missing' && isUv(root)) {
      const fix = 'Add one: the specification lets a uv server do without, but mcpb validate does not.';
      reportViolation(log, root.file, violation, 'objection', fix);
    } else reportViolation(log, root.file, violation, 'reject');
  }
}

export const isUv = (root: Field): boolean => root.get('server', 'type').text === 'uv';
