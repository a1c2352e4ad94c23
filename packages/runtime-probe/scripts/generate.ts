// Compiles the result schemas and the two JSON Schema meta-schemas, so that no run pays for ajv's compiler.
import { join } from 'node:path';
import { writeAtomic } from '@plugproof/core';
import { _, Ajv, type Options, type SchemaObject } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import standalone from 'ajv/dist/standalone/index.js';
import { REVISIONS } from '../src/revisions.ts';
import { FORMATS } from '../src/schema/formats.ts';
import { resultSchemas } from './message-schemas.ts';

const options = (): Options => ({
  strict: false,
  messages: false,
  inlineRefs: false,
  code: { source: true, formats: _`FORMATS` },
});

/** An expression for the named validators. Each set has its own scope, as ajv numbers its variables from zero. */
function compile(ajv: Ajv, names: Record<string, string>): string {
  const code = standalone(ajv, names).replaceAll('require("ajv/dist/runtime/equal").default', 'isDeepStrictEqual');
  if (code.includes('require(')) throw new Error('The compiled schemas need a run-time helper of ajv');
  return `((exports) => {${code}\nreturn exports;})({})`;
}

function compileResults(): string {
  const ajv = new Ajv({ ...options(), allErrors: true, formats: FORMATS });
  const ids = new Map<string, string>();
  const share = (schema: SchemaObject) => {
    const key = JSON.stringify(schema);
    if (!ids.has(key)) {
      ids.set(key, `s${ids.size}`);
      ajv.addSchema(schema, ids.get(key));
    }
    return { $ref: ids.get(key) };
  };
  const names = REVISIONS.flatMap((revision) =>
    Object.entries(resultSchemas(revision, share)).map(([method, { $ref }]) => [`${revision} ${method}`, $ref]),
  );
  return compile(ajv, Object.fromEntries(names));
}

const compileDialect = (Dialect: new (options: Options) => Ajv, id: string) =>
  `${compile(new Dialect({ ...options(), validateFormats: false }), { validate: id })}.validate`;

writeAtomic(
  join(import.meta.dirname, '../src/schema/validators.generated.js'),
  `import { isDeepStrictEqual } from 'node:util';
import { FORMATS } from './formats.ts';
export const results = ${compileResults()};
export const draft07 = ${compileDialect(Ajv, 'http://json-schema.org/draft-07/schema')};
export const draft2020 = ${compileDialect(Ajv2020, 'https://json-schema.org/draft/2020-12/schema')};
`,
);
