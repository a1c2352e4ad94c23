import { type SchemaViolation, violations } from '../schema/violations.ts';

/** How a value departs from the schema of plugproof.config.json. */
export async function configViolations(value: unknown): Promise<SchemaViolation[]> {
  const { validate } = await import('./validate.generated.js');
  return violations(validate, value);
}
