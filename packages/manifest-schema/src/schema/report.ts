import type { Effect, Problems } from '../problems.ts';
import type { SchemaViolation } from './violations.ts';

const KINDS = {
  missing: 'missing-field',
  'unknown-key': 'unknown-key',
  'wrong-type': 'wrong-type',
  invalid: 'invalid-value',
} as const;

export function reportViolation(
  log: Problems,
  file: string,
  violation: SchemaViolation,
  effect: Effect,
  fix?: string,
): void {
  const { kind, pointer, message, suggestion, tooLong } = violation;
  const at = { file, pointer, ...(kind === 'unknown-key' && { key: true }) };
  const rule = kind === 'invalid' && pointer === '/name' ? 'invalid-name' : KINDS[kind];
  if (suggestion)
    log.add(effect, rule, at, `${message}; did you mean "${suggestion}"?`, `Rename it to "${suggestion}".`);
  else log.add(effect, rule, at, message, fix ?? (tooLong ? 'Shorten it.' : undefined));
}
