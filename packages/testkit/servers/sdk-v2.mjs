// A server on the official 2.x SDK: node sdk-v2.mjs [stdio|http] [dual|modern|legacy]
import { createMcpHandler, McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { addNotes, listen } from './notes.mjs';

const [mode = 'stdio', era = 'dual'] = process.argv.slice(2);
const create = () => addNotes(new McpServer({ name: 'sdk-v2', version: '1.0.0' }), ResourceTemplate);
const options = era === 'modern' ? { legacy: 'reject' } : {};

if (mode === 'http') {
  const { toNodeHandler } = await import('@modelcontextprotocol/node');
  const handle = toNodeHandler(createMcpHandler(create, options));
  await listen((request, response) =>
    request.url === '/mcp' ? handle(request, response) : response.writeHead(404).end(),
  );
} else if (era === 'legacy') await create().connect(new StdioServerTransport());
else serveStdio(create, options);
