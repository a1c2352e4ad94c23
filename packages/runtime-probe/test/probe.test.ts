import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { describe, test } from 'node:test';
import { openClient, probe } from '../src/index.ts';
import { child, row, serve, stdio, tripped } from './servers.ts';

const faulty = (...args) => stdio('faulty.mjs', args);
const readOnly = (name, more) => ({
  name,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
  ...more,
});
const withTools = (tools, result, ...args) =>
  stdio('faulty.mjs', args, {
    MCP_TOOLS: JSON.stringify(tools),
    ...(result && { MCP_RESULT: JSON.stringify(result) }),
  });
const script = (code) => stdio(undefined, ['-e', code]);
const statuses = ({ calls }) => calls.map(({ name, status }) => `${name} ${status}`);

describe('a server that stops is one failure and no violation', { concurrency: 4 }, () => {
  for (const [fault, phase] of [
    ['crash:start', 'start-up'],
    ['crash:listing', 'listing'],
    ['crash:after-listing', 'listing'],
    ['crash:call', 'tool:echo'],
    ['crash:any-call', 'tool:echo'],
  ]) {
    test(fault, async () => {
      const endpoint = faulty(fault, '--era=legacy');
      const observation = await probe(endpoint, { calls: 'read-only' });
      assert.deepEqual([observation.failure.kind, observation.failure.phase], ['exited', phase]);
      assert.deepEqual(observation.violations, []);
      assert.equal(observation.connected, phase !== 'start-up');
      assert.match(row(observation, 'stdin-close').reason, /^cut short: the server exited with code 1/);
      assert.equal(endpoint.closed, endpoint.started);
      if (phase === 'tool:echo') assert.deepEqual(statuses(observation).slice(2), ['echo fail']);
    });
  }

  test('never answering', async () => {
    const { failure, violations } = await probe(faulty('hang:start'), { timeoutMs: 600 });
    assert.deepEqual([failure.kind, failure.phase, violations], ['timeout', 'start-up', []]);
  });

  test('printing its usage', async () => {
    const { failure, violations } = await probe(script('console.log("Usage: serve FOLDER"); process.exit(2)'));
    assert.deepEqual([failure.kind, failure.stdout, violations], ['exited', ['Usage: serve FOLDER'], []]);
  });
});

describe('a fault that prevents the handshake is one violation', { concurrency: 2 }, () => {
  for (const fault of ['reply-id:other', 'stdout-pollution:no-newline']) {
    test(fault, async () => {
      const observation = await probe(faulty(fault), { timeoutMs: 8000 });
      assert.deepEqual(
        [observation.failure.kind, tripped(observation)],
        ['protocol', [`error ${fault.split(':')[0]}`]],
      );
    });
  }
});

describe('calls', { concurrency: 4 }, () => {
  test('none are made by default', async () => {
    const endpoint = faulty();
    const observation = await probe(endpoint);
    assert.deepEqual([observation.calls, endpoint.phases, endpoint.started], [[], ['listing', 'shutdown'], 1]);
    assert.equal(row(observation, 'output-mismatch').status, 'not-checked');
  });

  test('each is announced as a phase, and tools that may write come last', async () => {
    const endpoint = withTools([{ name: 'wipe', inputSchema: { type: 'object' } }, readOnly('look')]);
    await probe(endpoint, { calls: 'all' });
    const made = ['resource:note://first', 'prompt:greet', 'tool:look', 'listing', 'tool:wipe'];
    assert.deepEqual(endpoint.phases, ['listing', ...made, 'listing', 'shutdown']);
  });

  test('a tool that claims to be both read-only and destructive is left alone', async () => {
    const tool = readOnly('wipe', { annotations: { readOnlyHint: true, destructiveHint: true } });
    const { calls } = await probe(withTools([tool]), { calls: 'read-only' });
    assert.deepEqual(
      calls.map(({ kind }) => kind),
      ['resource', 'prompt'],
    );
  });

  test('a named tool is called once, even in two eras, and nothing else is', async () => {
    const endpoint = faulty('--era=dual');
    const events = [];
    const audit = { record: (type, data) => events.push({ type, ...data }) };
    const observation = await probe(endpoint, { calls: ['reset', 'absent'], audit });
    assert.deepEqual(statuses(observation), ['reset pass', 'absent not-checked']);
    assert.deepEqual(
      endpoint.phases.filter((phase) => phase.includes(':')),
      ['tool:reset'],
    );
    assert.deepEqual(
      events.map(({ type, tool, outcome }) => [type, tool, outcome]),
      [['call', 'reset', 'ok']],
    );
    assert.match(events[0].resultDigest, /^sha256:/);
  });

  test('a refusal is not checked, and its text is kept', async () => {
    const result = { isError: true, content: [{ type: 'text', text: 'fetch failed' }] };
    const { calls, violations } = await probe(withTools([readOnly('look')], result), { calls: ['look'] });
    assert.deepEqual([calls[0].status, calls[0].text, violations], ['not-checked', 'fetch failed', []]);
  });

  test('a slow tool is not checked', async () => {
    const observation = await probe(faulty('hang:call'), { calls: 'read-only' });
    assert.deepEqual([statuses(observation)[2], observation.violations], ['echo not-checked', []]);
    assert.equal(observation.failure, undefined);
  });

  test("an SDK's own report of a broken outputSchema is a finding", async () => {
    const result = { isError: true, content: [{ type: 'text', text: 'MCP error -32602: Output validation error: x' }] };
    assert.deepEqual(tripped(await probe(withTools([readOnly('look')], result), { calls: ['look'] })), [
      'error output-mismatch',
    ]);
  });

  for (const [name, property, reason] of [
    ['a regular expression that never ends', { pattern: '^(a+)+$' }, /took too long/],
    ['a $ref to elsewhere', { $ref: 'https://example.invalid/schema.json' }, /cannot be used/],
  ]) {
    test(`${name} is not checked`, async () => {
      const tool = readOnly('look', { outputSchema: { type: 'object', properties: { a: property } } });
      const result = { content: [{ type: 'text', text: 'a' }], structuredContent: { a: `${'a'.repeat(60)}!` } };
      const { calls, violations } = await probe(withTools([tool], result), { calls: ['look'] });
      assert.deepEqual([calls[0].status, violations], ['not-checked', []]);
      assert.match(calls[0].reason, reason);
    });
  }
});

describe('what is recorded', { concurrency: 4 }, () => {
  test('one fault in many tools is one violation', async () => {
    const tools = Array.from({ length: 30 }, (_, index) => ({ name: `tool_${index}`, inputSchema: {} }));
    const { violations } = await probe(withTools(tools, undefined, '--era=dual'));
    assert.deepEqual(
      violations.map(({ message }) => message),
      ['Tool "tool_0": inputSchema.type is missing'],
    );
    assert.equal(violations[0].detail.at(-1), 'and 21 more');
  });

  test('a schema that nests too deeply names the limit', async () => {
    const inputSchema = Array.from({ length: 200 }).reduce((items) => ({ type: 'array', items }), {});
    const { violations } = await probe(withTools([{ name: 'deep', inputSchema }]));
    assert.deepEqual(
      violations.map(({ message }) => message),
      ['A message from the server nests deeper than the limit of 128 levels'],
    );
  });

  test('secrets reach neither the observation nor the transcript, even where text is cut', async () => {
    const secret = 'correct-horse-battery-staple';
    const result = { isError: true, content: [{ type: 'text', text: `${'x'.repeat(105)} ${secret}` }] };
    const lines = [];
    const options = { calls: ['look'], secrets: [secret], onTranscript: (_direction, line) => lines.push(line) };
    const observation = await probe(withTools([readOnly('look', { description: secret })], result), options);
    assert.doesNotMatch(JSON.stringify([observation, lines]), /correct-h/);
    assert.ok(lines.some((line) => line.includes('[redacted]')));
  });

  test('stderr is counted, without what odd requests provoked', async () => {
    const [own, provoked] = await Promise.all(['stderr-flood', '--log-refusals'].map((flag) => probe(faulty(flag))));
    assert.deepEqual([own.stderrBytes, provoked.stderrBytes], [380_000, 0]);
  });

  test('with made-up values, a list that fails is not checked', async () => {
    const [own, excused] = await Promise.all(
      [false, true].map((madeUpValues) => probe(faulty('refused:listing'), { madeUpValues })),
    );
    assert.deepEqual([tripped(own), tripped(excused)], [['error capability-not-served'], []]);
    assert.equal(row(excused, 'tools/list').code, 'error-reply');
  });

  test('a slow start gives the same observation as a quick one', async () => {
    const [quick, slow] = await Promise.all([faulty(), faulty('--delay=3000')].map((endpoint) => probe(endpoint)));
    assert.deepEqual({ ...slow, startupMs: 0 }, { ...quick, startupMs: 0 });
  });
});

describe('endpoints', { concurrency: 4 }, () => {
  test('a child process', async (t) => {
    const observation = await probe(child(t, 'faulty.mjs'));
    assert.deepEqual([observation.violations, row(observation, 'stdin-close').status], [[], 'pass']);
  });

  test('a child process that is stateless leaves open what needs a fresh one', async (t) => {
    const observation = await probe(child(t, 'faulty.mjs', ['--era=modern']));
    assert.deepEqual([observation.violations, observation.protocolVersions], [[], ['2026-07-28']]);
    assert.equal(row(observation, 'unsupported-version').reason, 'it needs a fresh process');
  });

  test('a child process that dies of malformed input', async (t) => {
    const observation = await probe(child(t, 'faulty.mjs', ['malformed-input:crash']));
    assert.deepEqual([tripped(observation), observation.failure], [['warning malformed-input'], undefined]);
  });

  test('streams in memory, to a server that offers nothing', async () => {
    const [stdin, stdout] = [new PassThrough(), new PassThrough()];
    const greeting = { protocolVersion: '2025-06-18', capabilities: {}, serverInfo: { name: 'bare', version: '1' } };
    createInterface({ input: stdin }).on('line', (line) => {
      const [, id, method] = /"id":(.+?),"method":"(.+?)"/.exec(line) ?? [];
      const result = { initialize: greeting, ping: {} }[method];
      const body = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
      if (id) stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(id), ...body })}\r\n`);
    });
    const observation = await probe({ stdin, stdout });
    assert.deepEqual([observation.violations, observation.serverInfo.name], [[], 'bare']);
  });

  test('an abort ends the probe and its processes', async () => {
    const endpoint = faulty('hang:start');
    await assert.rejects(probe(endpoint, { signal: AbortSignal.timeout(100) }), { code: 'aborted' });
    assert.deepEqual([endpoint.started, endpoint.closed], [1, 1]);
  });

  test('what connect throws is passed on', async () => {
    const error = new Error('no sandbox');
    await assert.rejects(probe({ connect: () => Promise.reject(error) }), error);
  });
});

describe('openClient', { concurrency: 3 }, () => {
  for (const [name, endpoint, version] of [
    ['with a handshake', () => faulty(), '2025-11-25'],
    ['stateless', () => faulty('--era=modern'), '2026-07-28'],
    ['over HTTP', async (t) => ({ url: await serve(t, 'faulty-http.mjs', ['--era=modern']) }), '2026-07-28'],
  ]) {
    test(name, async (t) => {
      const client = await openClient(await endpoint(t));
      const results = await Promise.all(['a', 'b', 'c'].map((text) => client.callTool('echo', { text })));
      assert.deepEqual(
        results.map(({ structuredContent }) => structuredContent.text),
        ['a', 'b', 'c'],
      );
      assert.deepEqual([client.protocolVersion, (await client.listTools()).length], [version, 2]);
      await assert.rejects(client.callTool('absent', {}), { code: -32602 });
      await client.close();
      await assert.rejects(client.callTool('echo', {}), { code: 'unavailable' });
    });
  }

  test('a time-out, a crash and a failed start are errors with a code', async () => {
    for (const [fault, timeoutMs, message] of [
      ['hang:call', 100, /timed out/],
      ['crash:call', undefined, /exited/],
    ]) {
      const client = await openClient(faulty(fault));
      await assert.rejects(client.callTool('reset', {}, { timeoutMs }), { code: 'unavailable', message });
      await client.close();
    }
    await assert.rejects(openClient(faulty('crash:start')), { code: 'unavailable' });
  });
});
