import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

// An update replaces the plugin's folder, so data lives outside it.
const STORE = join(homedir(), '.notes.jsonl');

export function readNotes() {
  const lines = existsSync(STORE) ? readFileSync(STORE, 'utf8').split('\n').filter(Boolean) : [];
  return lines.map((line) => JSON.parse(line));
}

const takes = (name, description) => ({
  type: 'object',
  properties: { [name]: { type: 'string', description } },
  required: [name],
});

export const tools = [
  {
    name: 'add_note',
    description: 'Save a note.',
    inputSchema: takes('text', 'The note.'),
    annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    run({ text }) {
      appendFileSync(STORE, `${JSON.stringify(text)}\n`);
      return 'Saved.';
    },
  },
  {
    name: 'search_notes',
    description: 'List the notes that contain a word.',
    inputSchema: takes('query', 'The word to look for.'),
    annotations: { readOnlyHint: true, openWorldHint: false },
    run({ query }) {
      const found = readNotes().filter((note) => note.toLowerCase().includes(query.toLowerCase()));
      return found.join('\n') || 'No note matches.';
    },
  },
];
