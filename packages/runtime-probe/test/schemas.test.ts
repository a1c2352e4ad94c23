import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { DATA, needsData } from '@plugproof/testkit';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { probe } from '../src/index.ts';
import { REVISIONS } from '../src/revisions.ts';
import { makeArguments } from '../src/schema/arguments.ts';
import { fits } from '../src/schema/instance.ts';
import { results } from '../src/schema/validators.generated.js';
import { stdio } from './servers.ts';

const DEFINITIONS = {
  initialize: 'InitializeResult',
  'server/discover': 'DiscoverResult',
  'tools/list': 'ListToolsResult',
  'prompts/list': 'ListPromptsResult',
  'resources/list': 'ListResourcesResult',
  'resources/templates/list': 'ListResourceTemplatesResult',
  'tools/call': 'CallToolResult',
  'resources/read': 'ReadResourceResult',
  'prompts/get': 'GetPromptResult',
  'completion/complete': 'CompleteResult',
};

async function record(endpoint) {
  const methods = new Map();
  const traffic = [];
  const onTranscript = (direction, line) => {
    const { id, method, result } = line.endsWith('}') ? JSON.parse(line) : {};
    if (direction === 'sent') methods.set(id, method);
    else if (result && DEFINITIONS[methods.get(id)]) traffic.push([methods.get(id), result]);
  };
  await probe(endpoint, { calls: 'all', onTranscript });
  return traffic;
}

/** The optional fields that the fixture servers leave out. */
function richResults() {
  const annotations = { audience: ['user'], priority: 0.5, lastModified: '2025-01-15T12:00:00Z' };
  const icons = [{ src: 'https://example.invalid/a.png', mimeType: 'image/png', sizes: ['48x48'], theme: 'dark' }];
  const described = { name: 'a', title: 'A', description: 'An a.', icons, _meta: {} };
  const resource = { ...described, uri: 'a://b', mimeType: 'text/plain', size: 1, annotations };
  const info = { ...described, version: '1', websiteUrl: 'https://example.invalid/' };
  const media = { data: 'YQ==', mimeType: 'a/b', annotations, _meta: {} };
  const blob = { uri: 'a://b', blob: 'YQ==', mimeType: 'a/b', _meta: {} };
  const blocks = [
    { type: 'text', text: 'a', annotations, _meta: {} },
    { type: 'image', ...media },
    { type: 'audio', ...media },
    { type: 'resource_link', ...resource },
    { type: 'resource', resource: blob, annotations, _meta: {} },
  ];
  const schema = { $schema: 'a', type: 'object', properties: { a: {} }, required: ['a'] };
  const hints = { title: 'A', readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };
  const tasks = { list: {}, cancel: {}, requests: { tools: { call: {} } } };
  const capabilities = { experimental: { a: {} }, extensions: { a: {} }, resources: { subscribe: true }, tasks };
  const common = {
    resultType: 'complete',
    ttlMs: 0,
    cacheScope: 'public',
    _meta: { 'io.modelcontextprotocol/serverInfo': info },
  };
  return [
    ['initialize', { protocolVersion: 'a', capabilities, serverInfo: info, instructions: 'a' }],
    ['server/discover', { supportedVersions: ['a'], capabilities, instructions: 'a' }],
    [
      'tools/list',
      {
        tools: [
          {
            ...described,
            inputSchema: schema,
            outputSchema: schema,
            annotations: hints,
            execution: { taskSupport: 'optional' },
          },
        ],
      },
    ],
    ['prompts/list', { prompts: [{ ...described, arguments: [{ ...described, required: true }] }], nextCursor: 'a' }],
    ['resources/list', { resources: [resource] }],
    ['resources/templates/list', { resourceTemplates: [{ ...resource, uriTemplate: 'a://{b}{?c,d}' }] }],
    ['resources/read', { contents: [blob] }],
    ['prompts/get', { description: 'a', messages: [{ role: 'assistant', content: blocks[1] }] }],
    ['completion/complete', { completion: { values: ['a'], total: 1, hasMore: false } }],
    ...blocks.map((block) => ['tools/call', { content: [block], isError: false, structuredContent: {} }]),
  ].map(([method, result]) => [method, { ...common, ...result }]);
}

const REPLACEMENTS = [undefined, null, true, -1, 2, 0.5, 'not this', 'text', [], [7], {}, { a: 7 }];

/** The value with each of its parts in turn removed or replaced. */
function* mutations(value) {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, inner] of Object.entries(value)) {
    for (const replacement of [...REPLACEMENTS, ...mutations(inner)]) {
      yield JSON.parse(
        JSON.stringify(Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: replacement })),
      );
    }
  }
}

test('our result schemas agree with the official ones on recorded traffic and its mutations', needsData, async (t) => {
  const recorded = await Promise.all([stdio('sdk-v2.mjs'), stdio('faulty.mjs', ['--era=dual'])].map(record));
  const samples = [
    ...new Map([...recorded.flat(), ...richResults()].map((sample) => [JSON.stringify(sample), sample])).values(),
  ];
  const cases = samples.flatMap(([method, result]) => {
    const once = [...mutations(result)];
    const twice = fc
      .sample(fc.constantFrom(...once), { seed: 1, numRuns: 1 })
      .flatMap((value) => [...mutations(value)]);
    return [result, ...once, ...twice].map((value) => [method, value]);
  });
  const verdicts = { true: 0, false: 0 };
  for (const revision of REVISIONS) {
    const official = JSON.parse(readFileSync(join(DATA, 'schemas/mcp', `${revision}.json`), 'utf8'));
    const ajv = addFormats(new (official.$defs ? Ajv2020 : Ajv)({ strict: false })).addSchema(official, 'mcp');
    for (const [method, value] of cases) {
      const ours = results[`${revision} ${method}`];
      assert.equal(Boolean(ours), DEFINITIONS[method] in (official.$defs ?? official.definitions));
      if (!ours) continue;
      const valid = ajv.validate(`mcp#/${official.$defs ? '$defs' : 'definitions'}/${DEFINITIONS[method]}`, value);
      if (ours(value) !== valid) assert.fail(`${revision} ${method}: officially ${valid}: ${JSON.stringify(value)}`);
      verdicts[valid]++;
    }
  }
  assert.ok(verdicts.true > 10_000 && verdicts.false > 10_000);
  t.diagnostic(`${verdicts.true} valid and ${verdicts.false} invalid results`);
});

test('made-up arguments fit their schema', () => {
  const ajv = addFormats(new Ajv2020({ strict: false }));
  const formats = ['date', 'date-time', 'time', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uri', 'uuid'];
  const node = {
    type: 'object',
    properties: { children: { type: 'array', items: { $ref: '#/$defs/node' } } },
    required: ['children'],
  };
  for (const property of [
    ...formats.map((format) => ({ type: 'string', format })),
    { type: 'string', minLength: 20 },
    { type: 'string', maxLength: 2 },
    { type: 'string', pattern: '^\\d+$', minLength: 4 },
    { type: ['null', 'integer'], minimum: 10, multipleOf: 7 },
    { type: 'integer', exclusiveMaximum: -3 },
    { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
    { type: 'array', items: { enum: ['a', 'b'] }, minItems: 2, uniqueItems: true },
    { type: 'array', prefixItems: [{ type: 'boolean' }, { const: 3 }], minItems: 2 },
    { anyOf: [{ type: 'null' }, { type: 'integer', minimum: 5 }], default: null },
    { allOf: [{ properties: { a: { type: 'integer' } }, required: ['a'] }, { required: ['b'] }] },
    { $ref: '#/$defs/node' },
  ]) {
    const schema = { type: 'object', properties: { value: property }, required: ['value'], $defs: { node } };
    const made = makeArguments(schema);
    assert.ok(ajv.validate(schema, made), `${JSON.stringify(made)} for ${JSON.stringify(property)}`);
  }
});

test('made-up arguments prefer what the schema suggests, and leave out what is optional', () => {
  const properties = {
    a: { default: 5, examples: [6] },
    b: { examples: ['x'], enum: ['y', 'x'] },
    c: { enum: ['y'] },
    d: {},
  };
  assert.deepEqual(makeArguments({ type: 'object', properties, required: ['a', 'b', 'c'] }), { a: 5, b: 'x', c: 'y' });
});

test('no schema makes the arguments endless or huge', () => {
  const self = { $ref: '#' };
  for (const value of [
    self,
    { allOf: [self, self, self] },
    { type: 'array', minItems: 1e9, items: self },
    { minLength: 1e9 },
    { pattern: '(' },
    { pattern: '^(e+)+x$', minLength: 99 },
  ]) {
    const made = makeArguments({ type: 'object', properties: { a: value, b: value }, required: ['a', 'b'] });
    assert.ok(JSON.stringify(made).length < 100_000);
  }
});

test('a value is held to its schema by its own properties', async () => {
  const schema = {
    type: 'object',
    properties: { constructor: { type: 'string' }, id: { type: 'integer' } },
    additionalProperties: false,
  };
  assert.equal((await fits(schema, { id: 1 })).kind, 'fits');
  assert.match((await fits(schema, { id: 1, extra: 1 })).problems[0], /"extra"/);
  assert.match((await fits(schema, { id: 'a' })).problems[0], /^id: /);
});
