import type { RuleTable } from '../rule-table.ts';

export const toolTexts = {
  'tool-name': [
    'warning',
    'A tool name is repeated, or is not 1 to 128 plain characters',
    'Clients rename or drop such a tool. Of two with one name, only one can be called.',
    'Give each tool its own name of letters, digits, _, - and dots.',
  ],
  'input-schema': [
    'error',
    "A tool's inputSchema does not describe an object",
    'The official clients reject the whole tool list for it.',
    'Give it "type": "object", and an object as each property\'s schema. If a converter made it, check that it supports your version of zod.',
  ],
  'invalid-schema': [
    'error',
    "A tool's schema is not valid JSON Schema",
    'Clients drop the tool, and model APIs refuse the whole request.',
    'Correct the keyword. A schema without $schema is read as 2020-12.',
  ],
  'output-shape': [
    'error',
    'An outputSchema or structuredContent is not an object',
    'Before 2026-07-28, clients reject the tool list or the result.',
    'Wrap the value in an object.',
  ],
  'output-mismatch': [
    'error',
    "A tool's result does not fit its outputSchema",
    'The client shows a failed call, while the server logs a success.',
    'Return structuredContent that fits the schema, or correct the schema. Mark failures with isError.',
  ],
  'structured-text': [
    'warning',
    'A result has structuredContent and no text',
    'Clients that do not read structured output give the model nothing.',
    'Also return the JSON as a text block.',
  ],
  'oversized-result': [
    'warning',
    "A tool's result is too large for a model's context",
    'Clients cut or refuse a result above about 25,000 tokens.',
    'Limit or page the result by default.',
  ],
  'image-type': [
    'error',
    "An image's type does not match its bytes",
    "Anthropic's API refuses such an image. A host that passes it on keeps it in the conversation, so every later turn fails too.",
    'Set mimeType from the format that the image really has.',
  ],
  'app-resource': [
    'error',
    'A tool names a ui:// resource that the server does not serve',
    "A host with MCP Apps reads that page to show the tool's result, and shows an error in its place.",
    'Register the resource under exactly that URI, and ship the file that it is read from.',
  ],
  'unknown-tool': [
    'warning',
    'A call of a tool that does not exist is not refused',
    'A model that gets a name wrong is told that it worked.',
    'Answer error -32602, or a result with isError.',
  ],
  'argument-validation': [
    'warning',
    'A tool accepts a call without its required arguments',
    'A model that forgets one gets a wrong answer, and no hint to try again.',
    'Validate the arguments, and answer with isError.',
  ],
  'header-annotation': [
    'error',
    'An x-mcp-header annotation is invalid',
    'HTTP clients must drop the tool.',
    'Use each header name once, on a string, integer or boolean that is reached through properties alone.',
  ],
} satisfies RuleTable;
