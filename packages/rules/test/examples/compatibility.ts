import { inTools } from './kinds/facts.ts';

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
  'output-schema-dialect': inTools(giving({ $schema: 'http://json-schema.org/draft-07/schema#' }), giving()),
  'long-description': inTools(
    { name: 'find_notes', description: 'Finds notes by their title. '.repeat(100) },
    { name: 'find_notes', description: 'Finds notes by their title.' },
  ),
  'tool-count': inTools(numbered(129), numbered(20)),
};
