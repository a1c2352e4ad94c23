export type Schema = Readonly<Record<string, unknown>>;

export const string: Schema = { type: 'string' };
export const boolean: Schema = { type: 'boolean' };
export const number: Schema = { type: 'number' };
export const anyObject: Schema = { type: 'object' };
export const nonEmpty: Schema = { type: 'string', minLength: 1 };
export const uri: Schema = { type: 'string', format: 'uri' };
export const email: Schema = { type: 'string', format: 'email' };

export const oneOf = (...values: readonly string[]): Schema => ({ enum: values });
export const listOf = (items: Schema): Schema => ({ type: 'array', items });
export const mapOf = (values: Schema): Schema => ({ type: 'object', additionalProperties: values });
export const ref = (name: string): Schema => ({ $ref: `#/definitions/${name}` });

/** `title` completes "must be …" in the message. */
export const matching = (pattern: string, title: string): Schema => ({ type: 'string', pattern, title });

/** Always closed, so that a misspelt key is seen. The reader decides what an unknown key costs. */
export const object = (properties: Readonly<Record<string, Schema>>, ...required: readonly string[]): Schema => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});

/** A union told apart by `type`. Unlike `anyOf`, it reports the faults of one branch only. */
export const byType = (branches: Readonly<Record<string, Schema>>): Schema => ({
  type: 'object',
  required: ['type'],
  properties: { type: oneOf(...Object.keys(branches)) },
  allOf: Object.entries(branches).map(([type, then]) => ({
    if: { type: 'object', required: ['type'], properties: { type: { const: type } } },
    then,
  })),
});
