import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { digestOf, PlugproofError } from '@plugproof/core';
import fc from 'fast-check';
import { parseRequest, runRequest } from '../src/index.ts';
import { schemaProblem } from '../src/schema.ts';
import { auditSink, said, serversWith } from './servers.ts';

const run = (gather, servers = serversWith(), options = {}) => runRequest({ goal: 'Try it', gather }, servers, options);
const echo = (id, text, rest) => ({ id, tool: 'echo', args: { text }, ...rest });
const kinds = (report) => report.gaps.map(({ id, kind }) => `${id} ${kind}`);
const throwing = (error) => () => Promise.reject(error);

test('a result becomes a claim with its provenance, and the call is logged', async () => {
  const audit = auditSink();
  const report = await run([echo('a', 'hello')], serversWith(), { audit, now: () => new Date(0) });
  const digests = { argsDigest: digestOf({ text: 'hello' }), resultDigest: digestOf(said('hello')) };
  assert.equal(report.verdict, 'pass');
  assert.deepEqual(report.claims, [
    {
      id: 'a',
      args: { text: 'hello' },
      text: 'hello',
      provenance: {
        server: 'notes',
        serverName: 'notes-mcp',
        serverVersion: '1.2.0',
        tool: 'echo',
        ...digests,
        time: '1970-01-01T00:00:00.000Z',
        sandbox: { backend: 'unshare', verified: true },
      },
    },
  ]);
  assert.deepEqual(
    audit.events.map(({ type, argsDigest, resultDigest }) => ({ type, argsDigest, resultDigest })),
    [{ type: 'call', ...digests }],
  );
});

test("an error does not carry this machine's paths into the report", async () => {
  const servers = serversWith({ save: { run: () => ({ ...said('EROFS: /stage/db'), isError: true }) } });
  const open = async () => ({ ...(await servers.open()), portable: (text) => text.replace('/stage', '<install>') });
  const { gaps } = await run([{ id: 'a', tool: 'save' }], { ...servers, open });
  assert.equal(gaps[0].reason, 'EROFS: <install>/db');
});

test('one tool that is not allowed keeps the whole request from being sent', async () => {
  const audit = auditSink();
  const servers = serversWith({}, { allowed: ['echo'], open: () => assert.fail('opened') });
  const report = await run([echo('a', 'x'), { id: 'b', tool: 'wipe' }], servers, { audit });
  assert.deepEqual([report.verdict, kinds(report)], ['refused', ['a skipped', 'b refused']]);
  assert.deepEqual(
    audit.events.map(({ type, tool }) => [type, tool]),
    [['refusal', 'wipe']],
  );
});

test('whatever gives no result is a gap, never a claim', async () => {
  const servers = serversWith({
    sorry: { run: () => ({ ...said('no such note'), isError: true }) },
    rpc: { run: throwing(Object.assign(new Error('Internal'), { code: -32603 })) },
    none: { run: () => ({ content: [] }) },
    blank: { run: () => ({ ...said(' \n'), structuredContent: { content: '' } }) },
  });
  const steps = ['sorry', 'rpc', 'none', 'blank', 'absent'].map((tool) => ({ id: tool, tool }));
  const report = await run([...steps, echo('typed', 5), echo('after', '${steps.sorry}')], servers);
  assert.deepEqual([report.verdict, report.claims], ['incomplete', []]);
  assert.deepEqual(kinds(report), [
    'sorry failed',
    'rpc failed',
    'none empty',
    'blank empty',
    'absent unavailable',
    'typed invalid-arguments',
    'after skipped',
  ]);
  assert.match(report.gaps[5].reason, /\/text must be string/);
  assert.equal(servers.sent.length, 4);
});

test('a server that does not start is tried once, and is a gap for each of its steps', async () => {
  let tries = 0;
  const open = () => Promise.reject(new PlugproofError('unavailable', `exit ${++tries}`));
  const report = await run([echo('a', 'x'), echo('b', 'y')], serversWith({}, { open }));
  assert.deepEqual(
    report.gaps.map(({ reason }) => reason),
    ['exit 1', 'exit 1'],
  );
});

test('an unknown server is a bad request', async () => {
  await assert.rejects(run([echo('a', 'x', { server: 'notse' })]), { code: 'usage', message: /did you mean "notes"/ });
});

test('a later call uses an earlier result, and a result is never read as a reference', async () => {
  const servers = serversWith({ any: { run: () => said('ok') } });
  const args = {
    n: '${steps.a/ids/0}',
    line: 'id ${steps.a/ids/0} in ${HOME}',
    raw: '$${steps.a}',
    inner: '${steps.a/s}',
  };
  await run([echo('a', '{"ids":[7],"s":"\\u0024{steps.a}"}'), { id: 'b', tool: 'any', args }], servers);
  assert.deepEqual(servers.sent[1][1], { n: 7, line: 'id 7 in ${HOME}', raw: '${steps.a}', inner: '${steps.a}' });
});

test('calls run in order unless marked parallel, and then within the bound', async () => {
  const busiest = async (parallel) => {
    let [busy, most] = [0, 0];
    const slow = async ({ n }) => {
      most = Math.max(most, ++busy);
      for (let turn = n; turn < 9; turn++) await tick();
      busy--;
      return said('done');
    };
    const steps = Array.from({ length: 7 }, (_, n) => ({ id: `s${n}`, tool: 'slow', args: { n }, parallel }));
    const report = await run(
      [...steps, echo('last', '${steps.s6}', { parallel })],
      serversWith({ slow: { run: slow } }),
      { concurrency: 3 },
    );
    assert.deepEqual(
      report.claims.map(({ id }) => id),
      [...steps.map(({ id }) => id), 'last'],
    );
    return most;
  };
  assert.deepEqual([await busiest(false), await busiest(true)], [1, 3]);
});

test('a call that got no answer is sent again only if its tool is idempotent', async () => {
  const lost = throwing(new Error('timed out'));
  const servers = serversWith({ pay: { run: lost }, put: { annotations: { idempotentHint: true }, run: lost } });
  await run(
    [
      { id: 'a', tool: 'pay' },
      { id: 'b', tool: 'put' },
    ],
    servers,
  );
  assert.deepEqual(
    servers.sent.map(([name]) => name),
    ['pay', 'put', 'put'],
  );
});

test('each kind of expectation can pass and fail', async () => {
  const servers = serversWith({
    sorry: { run: () => ({ ...said('no such note'), isError: true }) },
    lost: { run: throwing(new Error('timed out')) },
  });
  const verdict = async (expect, step = echo('a', '{"notes":[{"n":1}]}')) =>
    (await run([{ ...step, expect }], servers)).verdict;
  for (const [good, bad] of [
    [{ text: 'notes' }, { text: 'tasks' }],
    [{ pattern: '"n":\\d' }, { pattern: '^notes' }],
    [{ pointer: '/notes/0' }, { pointer: '/notes/1' }],
    [
      { pointer: '/notes/0', equals: { n: 1 } },
      { pointer: '/notes/0/n', equals: '1' },
    ],
    [{ schema: { required: ['notes'] } }, { pointer: '/notes', schema: { minItems: 2 } }],
    [{ error: false }, [{ text: 'notes' }, { error: true }]],
  ]) {
    assert.deepEqual([await verdict(good), await verdict(bad)], ['pass', 'fail'], JSON.stringify(good));
  }
  const sorry = { id: 'a', tool: 'sorry' };
  assert.equal(await verdict({ error: 'no such' }, sorry), 'pass');
  assert.equal(await verdict({ error: 'denied' }, sorry), 'fail');
  assert.equal(await verdict({ text: 'note' }, sorry), 'fail');
  assert.equal(await verdict({ error: true }, { id: 'a', tool: 'lost' }), 'incomplete');
});

test('a secret reaches no report or log, and no other server', async () => {
  const audit = auditSink();
  const servers = serversWith(
    { leak: { run: () => said('it is open sesame') } },
    { names: ['notes', 'web'], secrets: ['open sesame'] },
  );
  const steps = [
    { id: 'a', server: 'notes', tool: 'leak', expect: { text: 'x' } },
    echo('b', '${steps.a}', { server: 'web' }),
  ];
  const report = await run(steps, servers, { audit });
  assert.doesNotMatch(JSON.stringify([report, audit.events, servers.sent]), /sesame/);
  assert.deepEqual(kinds(report), ['b refused']);
});

test('nothing more is sent once the log fails or the run is interrupted', async () => {
  const servers = serversWith();
  const steps = [echo('a', 'x'), echo('b', 'y')];
  const full = () => assert.fail(new PlugproofError('not-written', 'full'));
  await assert.rejects(run(steps, servers, { audit: { record: full } }), { code: 'not-written' });
  const stop = new AbortController();
  await assert.rejects(run(steps, servers, { signal: stop.signal, audit: { record: () => stop.abort() } }), {
    name: 'AbortError',
  });
  assert.deepEqual(
    servers.sent.map(([, { text }]) => text),
    ['x', 'x'],
  );
});

test("a server's schema can neither hang the run nor wave arguments through", () => {
  assert.match(schemaProblem({ pattern: '^(a+)+$' }, `${'a'.repeat(60)}!`, 50), /longer than the limit/);
  assert.match(schemaProblem({ $async: true, type: 'string' }, 1), /must be string/);
  assert.match(schemaProblem({ $ref: '#' }, 1), /could not be applied/);
  assert.match(schemaProblem({ $ref: 'other.json' }, 1), /cannot be used/);
});

test('schemas are read in the dialects that servers write', () => {
  const [number] = [{ type: 'number' }];
  for (const schema of [
    { prefixItems: [number] },
    { items: [number] },
    { $schema: 'http://json-schema.org/draft-04/schema#', id: 'x', items: number },
  ]) {
    assert.deepEqual([schemaProblem(schema, [1]), schemaProblem(schema, ['1'])], [undefined, '/0 must be number']);
  }
  assert.equal(schemaProblem({ pattern: '^\\_[\\w-.]$', format: 'uint32' }, '_a'), undefined);
});

test('a request is JSON or YAML, and each of its faults is named', async () => {
  const yaml = 'goal: g\ngather:\n  - {id: a, tool: t, args: {day: 2026-01-01}}';
  assert.deepEqual(await parseRequest(yaml), {
    goal: 'g',
    gather: [{ id: 'a', tool: 't', args: { day: '2026-01-01' } }],
  });
  for (const [text, message] of [
    ['', /it is empty/],
    ['goal: [', /^r\.yaml:1: not valid YAML/],
    ['{"goal":"g","gather":[]}', /\/gather must be a list of 1 to/],
    [yaml.replace('args', 'expcet'), /\/gather\/0\/expcet is not a known key \(did you mean "expect"/],
    [`${yaml}\n  - {id: A, tool: t}`, /"A" is used twice/],
    [yaml.replace('2026-01-01', '"${steps.a}"'), /not an earlier step/],
    ['goal: g\ngather: [{id: a, tool: t, expect: {pattern: "("}}]', /must be a regular expression/],
    ['goal: g\ngather: [{id: a, tool: t, expect: {}}]', /expects nothing/],
    ['goal: g\ngather: &a [*a]', /nests deeper|alias/],
  ]) {
    await assert.rejects(parseRequest(text, 'r.yaml'), { code: 'usage', message });
  }
});

test('any value as a step or a result gives a report or a usage error', async () => {
  const part = fc.jsonValue({ maxDepth: 2 });
  const step = fc.record(
    {
      id: fc.constant('a'),
      tool: fc.constant('any'),
      args: part,
      expect: fc.dictionary(fc.constantFrom('text', 'pattern', 'pointer', 'equals', 'schema', 'error'), part),
    },
    { requiredKeys: ['id', 'tool'] },
  );
  const result = fc.oneof(part, fc.record({ content: fc.array(part), structuredContent: part, isError: part }));
  await fc.assert(
    fc.asyncProperty(step, result, (given, raw) =>
      run([given], serversWith({ any: { run: () => raw } })).then(
        ({ claims, gaps }) => claims.length + gaps.length === 1,
        (error) => error.code === 'usage',
      ),
    ),
    { seed: 7, numRuns: 200 },
  );
});
