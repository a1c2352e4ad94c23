import { inTools } from './kinds/facts.ts';
import { claudePlugin, inFiles, server } from './kinds/files.ts';

const named = (...names) => names.map((name) => ({ name }));
const numbered = (count) => named(...Array.from({ length: count }, (_, index) => `tool_${index + 1}`));
const taking = (properties, more) => ({ name: 'find_notes', inputSchema: { type: 'object', properties, ...more } });
const giving = (more) => ({ name: 'find_notes', outputSchema: { ...more, type: 'object' } });
const text = { type: 'string' };

export const compatibility = {
  'tool-name-length': inTools(
    named('find_all_notes_in_every_notebook_by_title_or_by_tag_and_sort_by_date'),
    named('find_notes'),
  ),
  'tool-name-characters': inTools(named('notes.add'), named('notes_add')),
  'tool-name-collision': inTools(named('notes.add', 'notes_add'), named('notes_add', 'notes_append')),
  'property-name': inTools(taking({ 'tags[]': text }), taking({ tags: text })),
  'root-combinator': inTools(
    taking({ id: text, title: text }, { oneOf: [{ required: ['id'] }, { required: ['title'] }] }),
    taking({ id: text, title: text }),
  ),
  'array-without-items': inTools(taking({ tags: { type: 'array' } }), taking({ tags: { type: 'array', items: text } })),
  'dangling-reference': inTools(
    taking({ tag: { $ref: '#/$defs/tag' } }),
    taking({ tag: { $ref: '#/$defs/tag' } }, { $defs: { tag: text } }),
  ),
  'boolean-schema': inTools(taking({ filter: true }), taking({ filter: { type: 'object' } })),
  'pattern-syntax': inTools(
    taking({ tag: { ...text, pattern: '^(?!-)[a-z-]+$' } }),
    taking({ tag: { ...text, pattern: '^[a-z][a-z-]*$' } }),
  ),
  'enum-values': inTools(
    taking({ stars: { type: 'integer', enum: [1, 2, 3] } }),
    taking({ stars: { type: 'integer', minimum: 1, maximum: 3 } }),
  ),
  'untyped-parameter': inTools(taking({ value: {} }), taking({ value: text })),
  'output-schema-dialect': inTools(giving({ $schema: 'http://json-schema.org/draft-07/schema#' }), giving()),
  'long-description': inTools(
    { name: 'find_notes', description: 'Finds notes by their title. '.repeat(100) },
    { name: 'find_notes', description: 'Finds notes by their title.' },
  ),
  'tool-count': inTools(numbered(129), numbered(20)),
  'windows-name': inFiles(
    claudePlugin,
    { 'commands/notes:add.md': 'Add a note.' },
    { 'commands/add.md': 'Add a note.' },
  ),
  'case-collision': inFiles(claudePlugin, { 'README.md': '# Notes', 'readme.md': 'Old.' }, { 'README.md': '# Notes' }),
  'windows-only': inFiles(
    claudePlugin,
    server({ command: 'cmd', args: ['/c', 'npx', '-y', 'notes-mcp@1.2.0'] }),
    server({ command: 'npx', args: ['-y', 'notes-mcp@1.2.0'] }),
  ),
};
