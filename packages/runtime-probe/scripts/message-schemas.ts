// What a server's results must look like, in each revision. Unknown keys are allowed, as they are by every client.
import type { SchemaObject } from 'ajv';

type Fields = Record<string, SchemaObject | false>;

const string = { type: 'string' };
const boolean = { type: 'boolean' };
const integer = { type: 'integer' };
const anyObject = { type: 'object' };
const formatted = (format: string) => ({ type: 'string', format });
const list = (items: SchemaObject) => ({ type: 'array', items });
const mapOf = (values: SchemaObject) => ({ type: 'object', additionalProperties: values });
const present = (fields: Fields) => Object.fromEntries(Object.entries(fields).filter(([, schema]) => schema));

/** `share` stores a schema once and returns a reference to it, so that revisions that agree use the same code. */
export function resultSchemas(revision: string, share: (schema: SchemaObject) => SchemaObject) {
  const [audio, structured, withIcons, modern] = ['2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28'].map(
    (first) => revision >= first,
  ) as [boolean, boolean, boolean, boolean];
  /** A field that is `false` does not exist in this revision. */
  const object = (required: Fields, optional: Fields = {}) =>
    share({
      type: 'object',
      required: Object.keys(present(required)),
      properties: present({ ...required, ...optional }),
    });

  const uri = formatted('uri');
  const role = { enum: ['assistant', 'user'] };
  const _meta = structured && anyObject;
  const title = structured && string;
  const icons =
    withIcons &&
    list(object({ src: uri }, { mimeType: string, sizes: list(string), theme: { enum: ['dark', 'light'] } }));
  const annotations = object(
    {},
    { audience: list(role), priority: { type: 'number', minimum: 0, maximum: 1 }, lastModified: structured && string },
  );
  const described = { _meta, title, icons, description: string };
  const implementation = object(
    { name: string, version: string },
    { title, icons, description: withIcons && string, websiteUrl: withIcons && uri },
  );

  const listChanged = object({}, { listChanged: boolean });
  const taskRequests = object({}, { tools: object({}, { call: anyObject }) });
  const capabilities = object(
    {},
    {
      tools: listChanged,
      prompts: listChanged,
      resources: object({}, { listChanged: boolean, subscribe: boolean }),
      logging: anyObject,
      completions: audio && anyObject,
      experimental: mapOf(anyObject),
      extensions: modern && mapOf(anyObject),
      tasks: withIcons && !modern && object({}, { cancel: anyObject, list: anyObject, requests: taskRequests }),
    },
  );

  const objectSchema = object(
    { type: { const: 'object' } },
    { $schema: withIcons && string, properties: !modern && mapOf(anyObject), required: !modern && list(string) },
  );
  const hints = { readOnlyHint: boolean, destructiveHint: boolean, idempotentHint: boolean, openWorldHint: boolean };
  const tool = object(
    { name: string, inputSchema: objectSchema },
    {
      ...described,
      outputSchema: modern ? object({}, { $schema: string }) : structured && objectSchema,
      annotations: audio && object({}, { title: string, ...hints }),
      execution: withIcons && !modern && object({}, { taskSupport: { enum: ['forbidden', 'optional', 'required'] } }),
    },
  );
  const argument = object({ name: string }, { title, description: string, required: boolean });
  const prompt = object({ name: string }, { ...described, arguments: list(argument) });
  const resource = object({ name: string, uri }, { ...described, annotations, mimeType: string, size: integer });
  const template = object(
    { name: string, uriTemplate: formatted('uri-template') },
    { ...described, annotations, mimeType: string },
  );

  const contents = share({
    allOf: [object({ uri }, { _meta, mimeType: string })],
    anyOf: [object({ text: string }), object({ blob: formatted('byte') })],
  });
  const media = object({ data: formatted('byte'), mimeType: string }, { _meta, annotations });
  const blocks = present({
    text: object({ text: string }, { _meta, annotations }),
    image: media,
    audio: audio && media,
    resource: object({ resource: contents }, { _meta, annotations }),
    resource_link: structured && resource,
  });
  const block = share({
    allOf: [
      object({ type: { enum: Object.keys(blocks) } }),
      ...Object.entries(blocks).map(([type, schema]) => ({
        if: { not: { type: 'object', required: ['type'], properties: { type: { const: type } } } },
        else: schema,
      })),
    ],
  });

  const resultMeta = modern ? object({}, { 'io.modelcontextprotocol/serverInfo': implementation }) : anyObject;
  const result = (required: Fields, optional: Fields = {}) =>
    object({ ...required, resultType: modern && string }, { ...optional, _meta: resultMeta });
  const cached = modern ? { ttlMs: { type: 'integer', minimum: 0 }, cacheScope: { enum: ['private', 'public'] } } : {};
  const page = (key: string, item: SchemaObject) => result({ [key]: list(item), ...cached }, { nextCursor: string });
  const values = modern ? { ...list(string), maxItems: 100 } : list(string);

  return present({
    initialize:
      !modern &&
      result({ protocolVersion: string, capabilities, serverInfo: implementation }, { instructions: string }),
    'server/discover':
      modern && result({ supportedVersions: list(string), capabilities, ...cached }, { instructions: string }),
    'tools/list': page('tools', tool),
    'prompts/list': page('prompts', prompt),
    'resources/list': page('resources', resource),
    'resources/templates/list': page('resourceTemplates', template),
    'tools/call': result(
      { content: list(block) },
      { isError: boolean, structuredContent: structured && !modern && anyObject },
    ),
    'resources/read': result({ contents: list(contents), ...cached }),
    'prompts/get': result({ messages: list(object({ role, content: block })) }, { description: string }),
    'completion/complete': result({ completion: object({ values }, { total: integer, hasMore: boolean }) }),
  }) as Record<string, SchemaObject>;
}
