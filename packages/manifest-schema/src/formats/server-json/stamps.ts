import { plural } from '@plugproof/core/internal';
import type { Field } from '../../field.ts';
import type { Problems } from '../../problems.ts';
import type { SchemaViolation } from '../../schema/violations.ts';
import { quote } from '../../shape.ts';
import { isStamp } from './versions.ts';

/**
 * One problem for all the placeholders that a release job fills in. They are normal in a repository, so only a file
 * that is named as the target is judged as if it were about to be published.
 */
export function checkStamps(
  log: Problems,
  fields: readonly Field[],
  broken: readonly SchemaViolation[],
  named: boolean,
): void {
  const stamped = fields.filter(({ text }) => text !== undefined && isStamp(text));
  const pointers = new Set([...broken, ...stamped].map(({ pointer }) => pointer));
  const [violation] = broken;
  const [first] = stamped;
  const others =
    pointers.size > 1
      ? ` (and so ${pointers.size > 2 ? 'are' : 'is'} ${plural(pointers.size - 1, 'other field')})`
      : '';
  const file = fields[0]?.file ?? '';
  if (violation) {
    const message = `${violation.message}, but is a placeholder${others}`;
    log.add(named ? 'reject' : 'advice', 'unstamped', { file, pointer: violation.pointer }, message);
  } else if (first) {
    log.add(
      named ? 'objection' : 'advice',
      'unstamped',
      first.at,
      `${quote(first.text ?? '')} is a placeholder${others}`,
    );
  }
}
