// Compiles each src/**/schema.ts to a validate.generated.js beside it, so that no run pays for ajv's compiler.
// The default export becomes `validate`; a named export keeps its name.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeAtomic } from '@plugproof/core';
import { Ajv, type SchemaObject } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';

const FORMATS = {
  uri: /^[a-z][a-z0-9+.-]*:(?:[\w\-.~!$&'()*+,;=:@/?#[\]]|%[0-9a-f]{2})+$/i,
  email: /^[\w!#$%&'*+/=?^`{|}~.-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+$/i,
};

/** What ajv's output would `require`. With these inlined, ajv is not needed at run time. */
const RUNTIME: Readonly<Record<string, string>> = {
  ucs2length: '((text) => [...text].length)',
  equal: '((a, b) => JSON.stringify(a) === JSON.stringify(b))',
};

function compile(schemas: Readonly<Record<string, SchemaObject>>): string {
  const ajv = new Ajv({
    allErrors: true,
    verbose: true,
    messages: false,
    inlineRefs: false,
    ownProperties: true,
    strictTypes: false,
    validateSchema: false,
    formats: FORMATS,
    code: { source: true, esm: true },
  });
  const names: Record<string, string> = {};
  for (const [exported, schema] of Object.entries(schemas)) {
    const name = exported === 'default' ? 'validate' : exported;
    ajv.addSchema(schema, name);
    names[name] = name;
  }
  return standalone(ajv, names).replace(/require\("ajv\/dist\/runtime\/(\w+)"\)\.default/g, (_, helper: string) => {
    const code = RUNTIME[helper];
    if (!code) throw new Error(`ajv's run-time helper ${helper} has no inline form`);
    return code;
  });
}

const source = join(import.meta.dirname, '../src');
for (const file of readdirSync(source, { recursive: true, encoding: 'utf8' })) {
  if (basename(file) !== 'schema.ts') continue;
  const schemas = await import(pathToFileURL(join(source, file)).href);
  writeAtomic(join(source, dirname(file), 'validate.generated.js'), compile(schemas));
}
