// What the two SDK servers offer. Both SDKs take the same registrations.
import { z } from 'zod';

export function addNotes(server, ResourceTemplate) {
  const notes = ['Buy milk'];
  const text = (value) => ({ type: 'text', text: value });
  server.registerTool(
    'add_note',
    { description: 'Adds a note.', inputSchema: z.object({ text: z.string().min(1) }) },
    (note) => ({ content: [text(`Added note ${notes.push(note.text)}`)] }),
  );
  server.registerTool(
    'search_notes',
    {
      description: 'Finds the notes that contain some text.',
      inputSchema: z.object({ query: z.string(), limit: z.number().int().min(1).max(50).default(10) }),
      outputSchema: z.object({ notes: z.array(z.string()) }),
      annotations: { readOnlyHint: true },
    },
    ({ query, limit }) => {
      const structuredContent = { notes: notes.filter((note) => note.includes(query)).slice(0, limit) };
      return { content: [text(JSON.stringify(structuredContent))], structuredContent };
    },
  );
  const read = (uri) => ({ contents: [{ uri: uri.href, mimeType: 'text/plain', text: notes.join('\n') }] });
  server.registerResource('all', 'notes://all', { mimeType: 'text/plain' }, read);
  server.registerResource('note', new ResourceTemplate('notes://note/{id}', { list: undefined }), {}, read);
  server.registerPrompt(
    'summarise',
    { description: 'Summarises the notes on a topic.', argsSchema: { topic: z.string() } },
    ({ topic }) => ({ messages: [{ role: 'user', content: text(`Summarise my notes on ${topic}.`) }] }),
  );
  return server;
}

/** Listens on loopback, refuses every browser origin, and prints the URL. */
export async function listen(handle) {
  const { createServer } = await import('node:http');
  const server = createServer((request, response) =>
    request.headers.origin ? response.writeHead(403).end() : handle(request, response),
  );
  server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () =>
    console.log(`http://127.0.0.1:${server.address().port}/mcp`),
  );
}
