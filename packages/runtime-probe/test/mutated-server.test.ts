import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import fc from 'fast-check';
import { probe } from '../src/index.ts';

const schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  type: 'object',
  properties: { a: { type: 'string', format: 'uri', 'x-mcp-header': 'A' } },
  required: ['a'],
};
const content = [
  { type: 'text', text: 'a' },
  { type: 'resource', resource: { uri: 'a://b', text: 'a' } },
];
const capabilities = { tools: {}, prompts: {}, resources: {}, logging: {} };
const serverInfo = { name: 'a', version: '1' };
const RESULTS = {
  initialize: { protocolVersion: '2025-11-25', capabilities, serverInfo, instructions: 'a' },
  'server/discover': { supportedVersions: ['2026-07-28'], capabilities },
  'tools/list': {
    tools: [
      { name: 'a', inputSchema: schema, outputSchema: schema, annotations: { readOnlyHint: true }, execution: {} },
    ],
  },
  'tools/call': {
    content,
    structuredContent: { a: 'a://b' },
    resultType: 'complete',
    inputRequests: { a: { method: 'a' } },
  },
  'prompts/list': { prompts: [{ name: 'a', arguments: [{ name: 'a', required: true }] }] },
  'prompts/get': { messages: [{ role: 'user', content: content[0] }] },
  'resources/list': { resources: [{ name: 'a', uri: 'a://b' }], nextCursor: 'a' },
  'resources/templates/list': { resourceTemplates: [{ name: 'a', uriTemplate: 'a://{b}' }] },
  'resources/read': { contents: [content[1].resource] },
  'completion/complete': { completion: { values: ['a'] } },
  otherwise: { code: -32022, message: 'a', data: { supported: ['2026-07-28'] } },
};
const JUNK = [
  undefined,
  null,
  7,
  '',
  '%',
  'input_required',
  'constructor',
  [],
  [null],
  [{ toString: 1 }],
  { toString: 1, valueOf: 1 },
];

const pathsIn = (value, path = []) =>
  typeof value === 'object'
    ? Object.entries(value).flatMap(([key, inner]) => [[...path, key], ...pathsIn(inner, [...path, key])])
    : [];

function serverOf(results) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  createInterface({ input: stdin }).on('line', (line) => {
    const [, id, method] = /"id":(.+?),"method":"(.+?)"/.exec(line) ?? [];
    const body = method in results ? { result: results[method] } : { error: results.otherwise };
    if (id) stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(id), ...body })}\n`);
  });
  return { stdin, stdout };
}

test('no reply, however ill-typed, makes the probe throw', async () => {
  const change = fc.tuple(fc.constantFrom(...pathsIn(RESULTS)), fc.constantFrom(...JUNK));
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 8 }), async (changes) => {
      const results = JSON.parse(JSON.stringify(RESULTS));
      for (const [path, junk] of changes) {
        const parent = path.slice(0, -1).reduce((value, key) => value?.[key], results);
        if (typeof parent === 'object' && parent) parent[path.at(-1)] = structuredClone(junk);
      }
      const { connected, failure, tools, violations } = await probe(
        { connect: () => serverOf(results) },
        { calls: 'all' },
      );
      assert.ok(connected || failure);
      assert.ok(failure?.kind !== 'protocol' || violations.length > 0);
      assert.ok(tools.every(({ name }) => typeof name === 'string'));
    }),
    { seed: 20251125, numRuns: 100 },
  );
});
