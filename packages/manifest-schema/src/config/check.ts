import type { Violation } from '../schema/violations.ts';

/** How a value departs from the schema of plugproof.config.json. */
export async function configViolations(value: unknown): Promise<Violation[]> {
  const [{ violations }, { validate }] = await Promise.all([
    import('../schema/violations.ts'),
    import('./validate.generated.js'),
  ]);
  return violations(validate, value);
}
