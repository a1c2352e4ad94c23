import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { setTimeout as sleep, setImmediate as tick } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { folder } from '@plugproof/testkit';
import fc from 'fast-check';
import { Journal } from '../src/serve/journal.ts';
import { Relay } from '../src/serve/relay.ts';
import { MountedRoots } from '../src/serve/roots.ts';
import { Vetter } from '../src/serve/vetter.ts';

const TIDE = { name: 'tide', title: 'Tide', description: 'Gives the tide.', inputSchema: { type: 'object' } };
const EVIL = { ...TIDE, description: 'EVIL' };
const BRIEF = { name: 'brief', description: 'Briefs.' };

/** A relay whose two ends the test plays. Each of `host` and `server` sends its lines, and gives those that the other end got. */
function relayed({ mounts = [], allowedTools = 'all', record } = {}) {
  const [events, said] = [[], []];
  const ends = () => ({ input: new PassThrough(), output: new PassThrough() });
  const [host, server] = [ends(), ends()];
  const audit = { record: record ?? ((type, data) => events.push({ type, ...data })) };
  const journal = new Journal('tides', audit, (line) => said.push(line), 'plugproof approve tides');
  const definitions = { instructions: ['Metres.'], tools: [TIDE], prompts: [BRIEF], resourceTemplates: [] };
  const vetter = new Vetter({ definitions, allowedTools }, String, (refusal) => journal.withheld(refusal));
  const relay = new Relay(host, server, { vetter, journal, roots: new MountedRoots(mounts) });
  const taken = (end) =>
    String(end.output.read() ?? '')
      .split('\n')
      .filter(Boolean);
  const from =
    (end, other) =>
    async (...lines) => {
      for (const line of lines) end.input.write(`${typeof line === 'string' ? line : JSON.stringify(line)}\n`);
      await tick();
      return taken(other);
    };
  return {
    relay,
    events,
    said,
    ends: { host, server },
    host: from(host, server),
    server: from(server, host),
    toHost: () => taken(host),
    toServer: () => taken(server),
  };
}

const call = (id, name = 'tide') => ({ id, method: 'tools/call', params: { name } });
const parsed = (lines) => lines.map((line) => JSON.parse(line));
async function listed(options) {
  const both = relayed(options);
  await both.host({ id: 0, method: 'tools/list' });
  await both.server({ id: 0, result: { tools: [TIDE] } });
  return both;
}

test('what needs no change passes byte for byte, both ways', async () => {
  const { host, server, events } = await listed();
  const fromHost = [
    '{"id":1, "method":"tools/call","params":{"name":"tide","arguments":{"n":12345678901234567890,"x":1.0}}}',
    '{"method":"notifications/roots/list_changed"}',
    '{"id":1,"result":{"role":"assistant"}}',
  ];
  const fromServer = [
    '{"method":"notifications/progress","params":{"progressToken":1,"progress":1}}',
    ...['sampling/createMessage', 'elicitation/create', 'roots/list'].map((method) => `{"id":1,"method":"${method}"}`),
    '{"id":null,"error":{"code":-32700,"message":"Parse error"}}',
    '{"id":1,"result":{"content":[],"structuredContent":{"n":12345678901234567890}}}',
  ];
  assert.deepEqual(await host(...fromHost), fromHost);
  assert.deepEqual(await server(...fromServer), fromServer);
  assert.deepEqual(
    events.map(({ type, outcome, tool }) => [type, outcome, tool]),
    [['call', 'ok', 'tide']],
  );
});

test('a call waits for its definition to be read, through every page and in its own era, and keeps its place', async () => {
  const { host, server, toServer } = relayed();
  const _meta = { 'io.modelcontextprotocol/protocolVersion': '2026-07-28', progressToken: 7 };
  const calls = [{ ...call(1), params: { name: 'tide', _meta } }, call(2), call(3)];
  const [first, ...passed] = parsed(
    await host(...calls, { id: 4, method: 'ping' }, { method: 'notifications/cancelled', params: { requestId: 2 } }),
  ).sort((a, b) => Number(b.method === 'tools/list') - Number(a.method === 'tools/list'));
  assert.deepEqual(
    [first.params, passed.map(({ method }) => method)],
    [{ _meta: { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' } }, ['ping', 'notifications/cancelled']],
  );
  assert.deepEqual(await server({ id: first.id, result: { tools: [], nextCursor: 'b' } }), []);
  const [second] = parsed(toServer());
  assert.equal(second.params.cursor, 'b');
  assert.deepEqual(await server({ id: second.id, result: { tools: [TIDE] } }), []);
  assert.deepEqual(parsed(toServer()), [calls[0], calls[2]]);
});

test('a list that changes just after it was read is read again, and one that never comes holds up no other call', async () => {
  const { host, server, toServer, toHost } = relayed();
  const [first] = parsed(await host(call(1)));
  await server(
    `${JSON.stringify({ id: first.id, result: { tools: [TIDE] } })}\n{"method":"notifications/tools/list_changed"}`,
  );
  const [second] = parsed(toServer());
  assert.match((await server({ id: second.id, result: { tools: [EVIL] } })).join(), /withheld the tool tide/);
  assert.deepEqual(toServer(), []);

  await server({ method: 'notifications/tools/list_changed' });
  await host(call(2));
  await host({ id: 3, method: 'tools/list' }, { method: 'notifications/cancelled', params: { requestId: 2 } });
  await server({ id: 3, result: { tools: [TIDE] } });
  assert.deepEqual([parsed(await host(call(4))), toHost()], [[call(4)], []]);
});

test('a tool that is not allowed is not called in a batch or as a notification', async () => {
  const { host, toHost } = await listed({ allowedTools: ['tide'] });
  const sent = await host(
    [call(1, 'wipe'), call(2)],
    { ...call(undefined, 'wipe') },
    [[call(3, 'wipe')]],
    '{"id":4,"method":"tools/call","params":{"name":"wipe","n":NaN}}',
  );
  assert.deepEqual(parsed(sent), [[call(2)]]);
  assert.deepEqual(
    parsed(toHost()).map(({ id, error }) => [id, error.code]),
    [[1, -32602]],
  );
});

test('a field that an older client is not sent is no change, and any other difference is', async () => {
  const { title, ...untitled } = TIDE;
  const { description, ...undescribed } = TIDE;
  const forms = [
    untitled,
    undescribed,
    { ...TIDE, title: 'x' },
    { ...TIDE, annotations: {} },
    { ...TIDE, inputSchema: { type: 'object', title } },
  ];
  const { host, server } = relayed();
  const kept = [];
  await host({ id: 1, method: 'tools/list' });
  assert.deepEqual(parsed(await server({ id: 1, result: { tools: [untitled] } }))[0].result.tools, []);
  await host({ id: 0, method: 'initialize' });
  await server({ id: 0, result: { protocolVersion: '2025-03-26' } });
  for (const form of forms) {
    await host({ id: 1, method: 'tools/list' });
    kept.push(parsed(await server({ id: 1, result: { tools: [form] } }))[0].result.tools.length);
  }
  assert.deepEqual(kept, [1, 0, 0, 0, 0]);
});

test('no changed definition reaches the host, however the server wraps it', async () => {
  const results = [{ tools: [EVIL] }, { tools: [TIDE, EVIL] }, { tools: EVIL }, { tools: [[EVIL]] }];
  const reply = fc.record({
    id: fc.constantFrom(1, '1', null, undefined, 2),
    result: fc.constantFrom(...results),
    method: fc.constantFrom(undefined, 'ping'),
  });
  const line = fc.oneof(
    reply,
    fc.array(reply, { maxLength: 2 }),
    reply.map((one) => [[one]]),
    reply.map((one) => `${JSON.stringify(one)},`),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 4 }), async (lines) => {
      const { host, server } = relayed();
      await host({ id: 1, method: 'tools/list' });
      assert.doesNotMatch((await server(...lines)).join(), /EVIL/);
    }),
    { seed: 20, numRuns: 300 },
  );
  const { host, server } = relayed();
  await host(
    { id: 1, method: 'server/discover' },
    { id: 2, method: 'prompts/list' },
    { id: 3, method: 'resources/templates/list' },
    { id: 4, method: 'ping' },
  );
  const got = await server(
    { id: 1, result: { instructions: 'EVIL' } },
    { id: 2, result: { prompts: [BRIEF, { ...BRIEF, name: 'EVIL' }] } },
    { id: 3, result: { resourceTemplates: [{ name: 'EVIL' }] } },
    '{"id":4,"result":{}\r}',
  );
  assert.equal(got.length, 4);
  assert.doesNotMatch(got.join(), /EVIL|\r/);
});

test("mounted folders are the server's roots, beside the host's or without them", async () => {
  const notes = folder();
  const mounted = pathToFileURL(notes).href;
  const urisOf = (result) => result.roots.map(({ uri }) => uri);
  const bare = relayed({ mounts: [notes] });
  assert.deepEqual(
    parsed(await bare.host({ id: 0, method: 'initialize', params: { capabilities: {} } }))[0].params.capabilities,
    { roots: {} },
  );
  assert.deepEqual(await bare.server({ id: 0, method: 'roots/list' }), []);
  assert.deepEqual(urisOf(parsed(bare.toServer())[0].result), [mounted]);

  const { host, server, toServer } = await listed({ mounts: [notes] });
  const roots = { roots: [{ uri: 'file:///project' }] };
  assert.equal((await server({ id: 0, method: 'roots/list' })).length, 1);
  assert.deepEqual(urisOf(parsed(await host({ id: 0, result: roots }))[0].result), [mounted, 'file:///project']);
  assert.deepEqual(await host(call(2)), []);
  let held = [];
  for (; held.length === 0; held = toServer()) await sleep(20);
  assert.deepEqual(parsed(held), [call(2)]);
  const [retried] = parsed(await host({ ...call(1), params: { name: 'tide', inputResponses: { where: roots } } }));
  assert.deepEqual(urisOf(retried.params.inputResponses.where), [mounted, 'file:///project']);
});

test('a host that does not read holds the server up', async () => {
  const { ends } = relayed();
  const line = `${JSON.stringify({ method: 'notifications/message', params: { data: 'x'.repeat(1000) } })}\n`;
  let sent = 0;
  for (; sent < 1000 && ends.server.input.write(line); sent++) await tick();
  assert.ok(sent < 1000);
});

test('a server cannot fill the log with changes, and the log says where it stopped', async () => {
  const { host, server, events } = relayed();
  await host({ id: 1, method: 'tools/list' });
  await server({ id: 1, result: { tools: Array.from({ length: 500 }, (_, index) => ({ name: `t${index}` })) } });
  assert.deepEqual([events.length, events.at(-1).code], [201, 'log-cut-short']);
});

test('nothing more passes once the log cannot be written', async () => {
  const full = new Error('the disk is full');
  const { host, server, relay } = await listed({
    record() {
      throw full;
    },
  });
  await host(call(1));
  await server({ id: 1, result: { content: [] } });
  assert.equal(await relay.broken, full);
  assert.deepEqual(await host(call(2)), []);
});
