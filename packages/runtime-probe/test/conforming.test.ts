import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { CHECKS } from '../src/catalog.ts';
import { probe } from '../src/index.ts';
import { row, serve, stdio } from './servers.ts';

const [LEGACY, MODERN] = ['2025-11-25', '2026-07-28'];

function assertClean(observation, versions, tools) {
  assert.equal(observation.failure, undefined);
  assert.deepEqual(observation.violations, []);
  assert.deepEqual(
    observation.scorecard.filter(({ status }) => status === 'fail'),
    [],
  );
  assert.deepEqual(observation.protocolVersions, versions);
  assert.deepEqual(
    observation.tools.map(({ name }) => name),
    tools,
  );
  assert.deepEqual(
    observation.calls.map(({ kind, status }) => `${kind} ${status}`),
    ['resource pass', 'prompt pass', 'tool pass'],
  );
  const listed = new Set(observation.scorecard.map(({ id }) => id));
  assert.deepEqual(
    Object.keys(CHECKS).filter((check) => !listed.has(check)),
    [],
  );
  assert.deepEqual(
    observation.scorecard.filter(({ status, reason }) => status !== 'pass' && !reason),
    [],
  );
}

describe('servers on the official SDKs pass', { concurrency: 3 }, () => {
  const tools = ['add_note', 'search_notes'];
  for (const [file, args, versions, processes] of [
    ['sdk-v1.mjs', [], [LEGACY], 1],
    ['sdk-v2.mjs', ['stdio', 'legacy'], [LEGACY], 1],
    ['sdk-v2.mjs', ['stdio', 'dual'], [LEGACY, MODERN], 2],
    ['sdk-v2.mjs', ['stdio', 'modern'], [MODERN], 3],
  ]) {
    test(`${file} ${args.join(' ')}`, async () => {
      const endpoint = stdio(file, args);
      const observation = await probe(endpoint, { calls: 'read-only' });
      assertClean(observation, versions, tools);
      assert.equal(endpoint.started, processes);
      assert.equal(row(observation, 'stdin-close').status, 'pass');
    });
  }
  for (const [file, args, versions, transport] of [
    ['sdk-v1.mjs', ['http'], [LEGACY], 'streamable-http'],
    ['sdk-v1.mjs', ['http-stateless'], [LEGACY], 'streamable-http'],
    ['sdk-v1.mjs', ['sse'], [LEGACY], 'sse'],
    ['sdk-v2.mjs', ['http', 'dual'], [LEGACY, MODERN], 'streamable-http'],
    ['sdk-v2.mjs', ['http', 'modern'], [MODERN], 'streamable-http'],
  ]) {
    test(`${file} ${args.join(' ')}`, async (t) => {
      const observation = await probe({ url: await serve(t, file, args) }, { calls: 'read-only' });
      assertClean(observation, versions, tools);
      assert.equal(observation.transport, transport);
      assert.equal(row(observation, 'origin').status, 'pass');
    });
  }
});

describe('a correct server without an SDK passes', { concurrency: 3 }, () => {
  const tools = ['echo', 'reset'];
  for (const revision of ['2024-11-05', '2025-03-26', '2025-06-18', LEGACY]) {
    test(revision, async () => {
      const observation = await probe(stdio('faulty.mjs', [`--revision=${revision}`]), { calls: 'read-only' });
      assertClean(observation, [revision], tools);
      assert.equal(row(observation, 'batch').status, revision === '2025-03-26' ? 'pass' : 'not-checked');
      assert.equal(row(observation, 'result-type').applies, false);
    });
  }
  test('in both eras, with an empty cursor that advances', async () => {
    const observation = await probe(stdio('faulty.mjs', ['--era=dual', '--empty-cursor', '--app', '--image']), {
      calls: 'read-only',
    });
    assertClean(observation, [LEGACY, MODERN], tools);
    const open = observation.scorecard.filter(({ status, applies }) => status !== 'pass' && applies !== false);
    assert.deepEqual(open, []);
  });
  for (const [era, version] of [
    ['legacy', LEGACY],
    ['modern', MODERN],
  ]) {
    test(`over HTTP with OAuth, ${era}`, async (t) => {
      const url = await serve(t, 'faulty-http.mjs', ['--oauth', '--stream', `--era=${era}`]);
      const observation = await probe({ url, headers: { Authorization: 'Bearer good-token' } }, { calls: 'read-only' });
      assertClean(observation, [version], tools);
      for (const id of ['token-check', 'resource-metadata', 'sse-stream'])
        assert.equal(row(observation, id).status, 'pass');
    });
  }
});
