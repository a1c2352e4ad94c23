import type { Field } from '../../field.ts';
import { type SchemaViolation, violations } from '../../schema/violations.ts';

export interface SpecOptions {
  /** The host also takes a file that names the draft of version 1.1.0. */
  readonly takesDraft?: boolean;
}

export function specViolations(
  schema: Parameters<typeof violations>[0],
  root: Field,
  { takesDraft }: SpecOptions = {},
): SchemaViolation[] {
  const isDraft = takesDraft && root.get('$schema').text?.startsWith('https://agent-plugins.org/schemas/1.1.0/');
  return violations(schema, root.value).filter(({ pointer }) => !isDraft || pointer !== '/$schema');
}
