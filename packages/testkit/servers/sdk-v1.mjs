// A server on the official 1.x SDK: node sdk-v1.mjs [stdio|http|http-stateless|sse] [single]
// With `single` it keeps one transport for all clients, which is a common mistake.
import { McpServer, ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
import { addNotes, listen } from './notes.mjs';

const mode = process.argv[2] ?? 'stdio';
const create = () => addNotes(new McpServer({ name: 'sdk-v1', version: '1.0.0' }), ResourceTemplate);
const sessions = new Map();
const single = () => process.argv[3] === 'single' && [...sessions.values()].at(-1);

if (mode === 'stdio') {
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  await create().connect(new StdioServerTransport());
} else if (mode === 'sse') {
  const { SSEServerTransport } = await import('@modelcontextprotocol/sdk/server/sse.js');
  await listen(async (request, response) => {
    const url = new URL(request.url, 'http://localhost');
    const known = sessions.get(url.searchParams.get('sessionId'));
    if (known) return (single() || known).handlePostMessage(request, response);
    if (request.method !== 'GET' || url.pathname !== '/mcp') return response.writeHead(404).end();
    const transport = new SSEServerTransport('/messages', response);
    sessions.set(transport.sessionId, transport);
    await create().connect(transport);
  });
} else {
  const { StreamableHTTPServerTransport } = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
  await listen(async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (request.url !== '/mcp' || (id && !sessions.has(id))) return response.writeHead(404).end();
    if (single()) return single().handleRequest(request, response);
    if (id) return sessions.get(id).handleRequest(request, response);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: mode === 'http' ? () => crypto.randomUUID() : undefined,
      onsessioninitialized: (opened) => sessions.set(opened, transport),
      onsessionclosed: (closed) => sessions.delete(closed),
    });
    await create().connect(transport);
    await transport.handleRequest(request, response);
  });
}
