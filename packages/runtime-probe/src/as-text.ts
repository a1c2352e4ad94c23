/** A server's value as text. `String()` would throw on an object such as `{"toString":1}`. */
export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? 'nothing');
