import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { DATA, needsData } from '@plugproof/testkit';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { Field } from '../src/field.ts';
import * as agentPlugin from '../src/formats/agent-plugin/validate.generated.js';
import { manifestViolations } from '../src/formats/mcpb/shape.ts';
import { SCHEMAS } from '../src/formats/server-json/shape.ts';
import * as cursor from '../src/hosts/cursor/validate.generated.js';
import { violations } from '../src/schema/violations.ts';

const read = (...path) => JSON.parse(readFileSync(join(DATA, ...path), 'utf8'));
const documentsIn = (folder) =>
  readdirSync(join(DATA, folder), { recursive: true })
    .filter((name) => name.endsWith('.json'))
    .map((name) => read(folder, name));

function official(...path) {
  const schema = read('schemas', ...path);
  const ajv = new (schema.$schema.includes('2020') ? Ajv2020 : Ajv)({ strict: false, allErrors: true });
  return addFormats(ajv).compile(schema);
}

const pathsIn = (value, path = []) =>
  typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];

const ODD = [
  undefined,
  null,
  7,
  true,
  '',
  'latest',
  'A b',
  'sse',
  'uv',
  'x'.repeat(300),
  'https://a.example/{x}',
  [],
  [1],
  {},
];

/** Each document, then seeded copies of them with one field removed, replaced or added. */
function* withMutations(documents, count) {
  yield* documents;
  const changes = fc.sample(fc.tuple(fc.noBias(fc.nat()), fc.noBias(fc.nat()), fc.constantFrom(...ODD), fc.boolean()), {
    seed: 1,
    numRuns: count,
  });
  for (const [which, where, value, add] of changes) {
    const copy = structuredClone(documents[which % documents.length]);
    const paths = pathsIn(copy);
    const path = paths[where % paths.length];
    const parent = path.slice(0, -1).reduce((inner, key) => inner[key], copy);
    parent[add && !Array.isArray(parent) && where % 3 === 0 ? 'extra' : path.at(-1)] = value;
    yield JSON.parse(JSON.stringify(copy));
  }
}

function assertAgree(documents, count, ours, theirs) {
  const verdicts = new Set();
  for (const document of withMutations(documents, count)) {
    const [found, valid] = [ours(document), theirs(document)];
    assert.equal(found.length === 0, valid, `${JSON.stringify(found)} for ${JSON.stringify(document).slice(0, 1500)}`);
    verdicts.add(valid);
  }
  assert.equal(verdicts.size, 2, 'both verdicts must occur');
}

for (const [date, validate] of Object.entries(SCHEMAS)) {
  test(`our server.json schema of ${date} agrees with the official one`, needsData, () => {
    const theirs = official('server-json', `${date}.schema.json`);
    const documents = documentsIn('server-json').filter((entry) => JSON.stringify(entry).length < 9000);
    // Ours are closed so that they see a misspelt key, which the official ones mostly let pass.
    const ours = (entry) => violations(validate, entry).filter(({ kind }) => kind !== 'unknown-key');
    const valid = (entry) => theirs(entry) || theirs.errors.every(({ keyword }) => keyword === 'additionalProperties');
    assertAgree(documentsIn('server-json'), 0, ours, valid);
    assertAgree(documents.filter(valid), 1000, ours, valid);
  });
}

for (const version of ['0.1', '0.2', '0.3', '0.4']) {
  test(`our MCPB schema agrees with the official one of ${version}`, needsData, () => {
    const theirs = official('mcpb', `mcpb-manifest-v${version}.schema.json`);
    const own = ({ dxt_version: _, ...manifest }) => ({ ...manifest, manifest_version: version });
    const documents = documentsIn('mcpb').map(own);
    const ours = (manifest) => manifestViolations(new Field(own(manifest), ''));
    assertAgree(documents, 1000, ours, (manifest) => theirs(own(manifest)));
  });
}

const BASE = 'https://agent-plugins.org/schemas/1.0.0';
const person = { name: 'Notes', email: 'notes@example.com' };
const about = {
  name: 'notes',
  version: '1.0.0',
  description: 'Notes',
  homepage: 'https://example.com',
  repository: 'https://example.com/r',
  license: 'MIT',
  keywords: ['a'],
};
const minClientVersions = { cursor: '2.5.0' };
const SAMPLES = [
  [
    'agent-plugins/1.0.0/plugin.schema.json',
    agentPlugin.manifest,
    {
      $schema: `${BASE}/plugin.schema.json`,
      ...about,
      author: { ...person, url: 'x' },
      extensions: { 'com.example': { a: 1 } },
    },
  ],
  [
    'agent-plugins/1.0.0/mcp.schema.json',
    agentPlugin.servers,
    {
      $schema: `${BASE}/mcp.schema.json`,
      mcpServers: {
        local: { type: 'stdio', command: 'node', args: ['a'], env: { A: 'b' }, cwd: './' },
        remote: { type: 'streamable-http', url: 'https://example.com', headers: { A: 'b' } },
        old: { type: 'sse', url: 'https://example.com' },
      },
    },
  ],
  [
    'cursor/plugin.schema.json',
    cursor.manifest,
    {
      ...about,
      ...{ displayName: 'N', author: person, publisher: 'p', logo: 'l', category: 'c', tags: ['t'], minClientVersions },
      ...{ commands: 'c', agents: ['a'], skills: 's', rules: ['r'], hooks: 'h', mcpServers: ['m', {}] },
      variables: { type: 'object', properties: {}, required: ['A', 'B'] },
    },
  ],
  [
    'cursor/marketplace.schema.json',
    cursor.marketplace,
    {
      name: 'm',
      owner: person,
      metadata: { description: 'd' },
      plugins: [{ name: 'a', source: 'a', description: 'd', minClientVersions }],
    },
  ],
];

for (const [file, validate, sample] of SAMPLES) {
  test(`our schema agrees with ${file}`, needsData, () => {
    assertAgree([sample], 1000, (document) => violations(validate, document), official(file));
  });
}

test('a misspelt required key is one violation', () => {
  assert.deepEqual(violations(cursor.manifest, { Name: 'notes' }), [
    { kind: 'missing', pointer: '/name', message: '"name" is missing; "Name" looks like a misspelling' },
  ]);
});
