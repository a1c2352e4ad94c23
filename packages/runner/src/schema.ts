import { runInNewContext } from 'node:vm';
import { isObject, LIMITS, nestsDeeper, reasonOf, systemCode } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';

const TIME_LIMIT_MS = 5000;

/** V8 can interrupt a script, and with it a regular expression that backtracks for ever. */
export function withinTimeLimit<T>(work: () => T, limitMs = TIME_LIMIT_MS): T {
  try {
    return runInNewContext('work()', { work }, { timeout: limitMs });
  } catch (cause) {
    if (systemCode(cause) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw cause;
    throw new Error(`it took longer than the limit of ${limitMs / 1000} s`, { cause });
  }
}

/** Schemas from Python and Go often hold escapes, such as `\_`, that Unicode mode refuses. */
export const regExpOf = (pattern: string): RegExp => attempt(() => new RegExp(pattern, 'u')) ?? new RegExp(pattern);

export function compileSchema(schema: unknown): { validate: ValidateFunction } | { unusable: string } {
  if (!isObject(schema)) return { unusable: 'it is not an object' };
  if (nestsDeeper(schema, LIMITS.nesting)) return { unusable: `it nests deeper than the limit of ${LIMITS.nesting}` };
  // With `$async`, ajv would return a promise, which is truthy for any value.
  const { $schema, $async: _, ...rest } = schema;
  // MCP's default is 2020-12, yet many servers write draft-07 without saying so.
  const dialects = /draft-0\d/.test(typeof $schema === 'string' ? $schema : '') ? [Ajv] : [Ajv2020, Ajv];
  const regExp = Object.assign((pattern: string) => regExpOf(pattern), { code: 'regExpOf' });
  let unusable = '';
  for (const Dialect of dialects) {
    try {
      const ajv = new Dialect({
        strict: false,
        meta: false,
        validateSchema: false,
        validateFormats: false,
        ownProperties: true,
        logger: false,
        code: { regExp },
      });
      return { validate: withinTimeLimit(() => ajv.removeKeyword('id').compile(rest)) };
    } catch (error) {
      unusable ||= reasonOf(error);
    }
  }
  return { unusable };
}

/** Why the value cannot be said to fit the schema, or undefined when it fits. */
export function schemaProblem(schema: unknown, value: unknown, limitMs?: number): string | undefined {
  const compiled = compileSchema(schema);
  if ('unusable' in compiled) return `the schema cannot be used: ${compiled.unusable}`;
  const { validate } = compiled;
  try {
    if (withinTimeLimit(() => validate(value), limitMs)) return undefined;
  } catch (error) {
    return `the schema could not be applied: ${reasonOf(error)}`;
  }
  return [...new Set((validate.errors ?? []).map(describe))].slice(0, 5).join('; ');
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const named = params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
  return `${instancePath} ${message}${named === undefined ? '' : `: ${JSON.stringify(named)}`}`.trim();
}
