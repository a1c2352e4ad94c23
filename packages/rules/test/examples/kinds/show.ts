const WIDTH = 100;
const LANGUAGES = { json: 'json', js: 'js', mjs: 'js', ts: 'ts', map: 'json', md: 'md', toml: 'toml', sh: 'sh' };

const shortened = (text) =>
  text.length > 120 ? `${text.slice(0, 40)}… (${text.length.toLocaleString('en')} characters)` : text;

/** Nobody can see a control or format character, so each is written as an escape. */
const escaped = (text) =>
  text.replace(/(?!\n)\p{C}/gu, (char) => (char === '\r' ? '\\r' : `\\u{${char.codePointAt(0).toString(16)}}`));

/** JSON with each value on one line where it fits. A long string or list is cut, and says how long it is. */
export function showJson(value, indent = '', width = WIDTH) {
  if (typeof value !== 'object' || value === null)
    return JSON.stringify(typeof value === 'string' ? shortened(value) : value);
  const isList = Array.isArray(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  const kept = entries.length > 8 ? entries.slice(0, 2) : entries;
  const items = kept.map(([key, each]) => `${isList ? '' : `"${key}": `}${showJson(each, `${indent}  `, width)}`);
  if (kept !== entries) items.push(`… (${entries.length} in all)`);
  const line = isList ? `[${items.join(', ')}]` : items.length > 0 ? `{ ${items.join(', ')} }` : '{}';
  if (indent.length + line.length <= width && !line.includes('\n')) return line;
  return `${line[0]}\n${items.map((item) => `${indent}  ${item}`).join(',\n')}\n${indent}${line.at(-1)}`;
}

/** One labelled block of an example. */
export function part(label, content, language = LANGUAGES[label.split('.').at(-1)] ?? 'text') {
  if (typeof content !== 'string') return { label, language: 'json', text: escaped(showJson(content)) };
  return { label, language, text: escaped(content.replace(/\n$/, '').split('\n').map(shortened).join('\n')) };
}
