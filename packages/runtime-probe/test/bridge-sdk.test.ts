import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { REPOSITORY } from '@plugproof/testkit';
import { bridgeHttp, CODES, META, MODERN } from '../src/internal.ts';
import { _meta, host } from './bridged.ts';
import { listen, serve } from './servers.ts';

const fromTestkit = createRequire(join(REPOSITORY, 'packages/testkit/package.json'));
const v1 = (file) => fromTestkit(`@modelcontextprotocol/sdk/${file}.js`);
const ADD = { name: 'add_note', arguments: { text: 'Grüße' } };

describe('the bridge with the official SDKs', { concurrency: true }, () => {
  for (const mode of ['http', 'http-stateless', 'sse']) {
    test(`a host finds out that a 1.x server (${mode}) needs a handshake, and calls it`, async (t) => {
      const url = await serve(t, 'sdk-v1.mjs', [mode]);
      for (const transport of mode === 'sse' ? [undefined, 'sse'] : [undefined]) {
        const { ask, greet, stdin, ended, got, notices } = await host(t, { url, transport });
        assert.ok((await ask('server/discover', { _meta }, 'first')).error);
        void greet();
        assert.equal((await ask('tools/call', ADD)).result.content[0].text, 'Added note 2');
        stdin.end();
        await ended;
        assert.deepEqual([got.items.map(({ id }) => id), notices.items], [['first', 1, 2], []]);
      }
    });
  }

  test('a stateless 2.x server', async (t) => {
    const { ask, greet, send, got } = await host(t, await serve(t, 'sdk-v2.mjs', ['http', 'modern']));
    const { error } = await greet();
    assert.deepEqual([error.code, error.data.supported], [CODES.unsupportedVersion, [MODERN]]);
    assert.deepEqual((await ask('server/discover', { _meta })).result.supportedVersions, [MODERN]);
    assert.equal((await ask('tools/call', { ...ADD, _meta })).result.content[0].text, 'Added note 2');
    assert.ok((await ask('resources/read', { uri: 'notes://note/é', _meta })).result);
    assert.equal((await ask('no/such', { _meta })).error.code, CODES.methodNotFound);
    send({ id: 'sub', method: 'subscriptions/listen', params: { notifications: { toolsListChanged: true }, _meta } });
    await got.until(({ params }) => params?._meta[META.subscription] === 'sub');
  });

  test('a 2.x server gets the headers that it demands, though the host never listed its tools', async (t) => {
    const { createMcpHandler, McpServer } = fromTestkit('@modelcontextprotocol/server');
    const { z } = fromTestkit('zod');
    const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: 'a', version: '1' });
      server.registerTool('where', { inputSchema }, ({ region }) => ({ content: [{ type: 'text', text: region }] }));
      return server;
    });
    const handle = fromTestkit('@modelcontextprotocol/node').toNodeHandler(handler);
    const methods = [];
    const url = await listen(t, (request, response) => {
      methods.push(request.headers['mcp-method']);
      handle(request, response);
    });
    const { ask, got } = await host(t, url);
    for (const region of ['世界', 'eu']) {
      const { result } = await ask('tools/call', { name: 'where', arguments: { region }, _meta });
      assert.equal(result.content[0].text, region);
    }
    assert.deepEqual([methods, got.items.length], [['tools/call', 'tools/list', 'tools/call', 'tools/call'], 2]);
  });

  test('the 1.x client is asked for a sample and told of progress, also after the server has restarted', async (t) => {
    const sessions = new Map();
    const url = await listen(t, async (request, response) => {
      const id = request.headers['mcp-session-id'];
      if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
      const server = new (v1('server/mcp').McpServer)({ name: 'a', version: '1' });
      server.registerTool('ask', {}, async ({ _meta: { progressToken }, sendNotification, requestId }) => {
        await sendNotification({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
        const question = { messages: [], maxTokens: 1 };
        return { content: [(await server.server.createMessage(question, { relatedRequestId: requestId })).content] };
      });
      const transport = new (v1('server/streamableHttp').StreamableHTTPServerTransport)({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (opened) => sessions.set(opened, transport),
        onsessionclosed: (closed) => sessions.delete(closed),
      });
      await server.connect(transport);
      await transport.handleRequest(request, response);
    });
    const bridge = await bridgeHttp({ url });
    t.after(bridge.close);
    const client = new (v1('client/index').Client)({ name: 'a', version: '1' }, { capabilities: { sampling: {} } });
    const content = { type: 'text', text: 'sampled' };
    client.setRequestHandler(v1('types').CreateMessageRequestSchema, () => ({
      role: 'assistant',
      model: 'm',
      content,
    }));
    const faults = [];
    client.onerror = (error) => faults.push(error);
    // The SDK's client transport starts a process. Its server transport is the same wire over any two streams.
    await client.connect(new (v1('server/stdio').StdioServerTransport)(bridge.stdout, bridge.stdin));
    let progress = 0;
    const call = () => client.callTool({ name: 'ask' }, undefined, { onprogress: () => progress++ });
    assert.deepEqual((await call()).content, [content]);
    sessions.clear();
    assert.deepEqual((await call()).content, [content]);
    await bridge.close();
    assert.deepEqual([progress, faults, sessions.size], [2, [], 0]);
  });
});
