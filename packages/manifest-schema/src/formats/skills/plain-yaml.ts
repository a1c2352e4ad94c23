/**
 * Reads the YAML that nearly all frontmatter is written in, without loading a YAML library. Whatever it is not sure of
 * it declines, and a property test holds that what it does accept equals the library's reading.
 */

const DECLINED = Symbol('declined');
const UNUSUAL = /[\x00-\x09\x0b-\x1f\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]/;
const PAIR = /^([A-Za-z_][\w.-]{0,200}):(?: +(.*))?$/;
const KEYWORD = /^(?:true|false|null)$/i;
const MAX_DEPTH = 8;

/** The mapping, or undefined when the library must decide. Lines end in `\n`. */
export function parsePlainYaml(text: string): Record<string, unknown> | undefined {
  if (UNUSUAL.test(text)) return undefined;
  const result = mapping(text.split('\n'), 0, 0);
  return result === DECLINED ? undefined : result;
}

function indentOf(line: string): number {
  let index = 0;
  while (line[index] === ' ') index++;
  return index;
}

const isBlank = (line: string): boolean => indentOf(line) === line.length;

function trimSpaces(text: string): string {
  let end = text.length;
  while (text[end - 1] === ' ') end--;
  return text.slice(indentOf(text), end);
}

function mapping(lines: readonly string[], indent: number, depth: number): Record<string, unknown> | typeof DECLINED {
  const result: Record<string, unknown> = {};
  for (let index = 0; index < lines.length; ) {
    const line = lines[index++] ?? '';
    if (isBlank(line)) continue;
    if (indentOf(line) !== indent) return DECLINED;
    if (line[indent] === '#') continue;
    const [, key, rest = ''] = PAIR.exec(line.slice(indent)) ?? [];
    if (key === undefined || key in result || KEYWORD.test(key)) return DECLINED;
    const from = index;
    while (index < lines.length && continues(lines[index] ?? '', indent, rest === '')) index++;
    const value = nestedValue(trimSpaces(rest), lines.slice(from, index), indent, depth);
    if (value === DECLINED) return DECLINED;
    result[key] = value;
  }
  return result;
}

/** A list may stand level with its key. */
const continues = (line: string, indent: number, listMayFollow: boolean): boolean =>
  isBlank(line) || indentOf(line) > indent || (listMayFollow && startsItem(line, indent));

function nestedValue(head: string, below: readonly string[], indent: number, depth: number): unknown {
  const lines = below.slice(0, below.findLastIndex((line) => !isBlank(line)) + 1);
  const [first] = lines;
  if (first === undefined)
    return head === '' ? null : head.startsWith('[') ? flowList(head) : scalar(withoutComment(head));
  const inner = indentOf(first);
  if (isBlank(first)) return DECLINED;
  if (/^[>|]-?$/.test(head))
    return below.some((line) => line.length > inner && isBlank(line)) ? DECLINED : block(head, lines, inner);
  if (head !== '') return wrappedText([head, ...lines.map(trimSpaces)]);
  if (depth >= MAX_DEPTH) return DECLINED;
  if (first[inner] === '#') return startsItem(lines[1] ?? '', inner) ? list(lines, inner, depth + 1) : DECLINED;
  if (startsItem(first, inner)) return list(lines, inner, depth + 1);
  return inner > indent ? mapping(lines, inner, depth + 1) : DECLINED;
}

const withoutComment = (text: string): string =>
  /^\w/.test(text) && text.includes(' #') ? trimSpaces(text.slice(0, text.indexOf(' #'))) : text;

/** Unquoted text that runs over several lines. */
function wrappedText(lines: readonly string[]): unknown {
  const simple = /^[A-Za-z]/.test(lines[0] ?? '') && !lines.includes('');
  return simple ? scalar(lines.join(' ')) : DECLINED;
}

const startsItem = (line: string, indent: number): boolean =>
  indentOf(line) === indent && line[indent] === '-' && (line[indent + 1] ?? ' ') === ' ';

function list(lines: readonly string[], indent: number, depth: number): unknown {
  const items: string[][] = [];
  for (const [index, line] of lines.entries()) {
    if (startsItem(line, indent)) items.push([line.slice(indent + 2)]);
    else if (isBlank(line) || indentOf(line) > indent) items.at(-1)?.push(line);
    // A comment ends the item before it, so only another item may follow.
    else if (indentOf(line) === indent && line[indent] === '#' && startsItem(lines[index + 1] ?? '', indent)) continue;
    else return DECLINED;
  }
  return listOf(
    items.map(([head = '', ...below]) =>
      PAIR.test(head)
        ? mapping([' '.repeat(indent + 2) + head, ...below], indent + 2, depth)
        : nestedValue(trimSpaces(head), below, indent, depth),
    ),
  );
}

const listOf = (items: unknown[]): unknown => (items.includes(DECLINED) ? DECLINED : items);

function flowList(text: string): unknown {
  if (text === '[]') return [];
  const items = /^\[([^[\]{}:]*)\]$/.exec(text)?.[1]?.split(',');
  return items ? listOf(items.map((item) => scalar(trimSpaces(item)))) : DECLINED;
}

function block(style: string, lines: readonly string[], indent: number): unknown {
  if (lines.some((line) => !isBlank(line) && indentOf(line) < indent)) return DECLINED;
  const text = lines.map((line) => line.slice(indent)).join('\n');
  const end = style.endsWith('-') ? '' : '\n';
  if (style.startsWith('|')) return text + end;
  return text.includes('\n ') ? DECLINED : text.replace(/\n(\n*)/g, (_, blanks: string) => blanks || ' ') + end;
}

function scalar(text: string): unknown {
  if (text.startsWith('"')) {
    try {
      return JSON.parse(text);
    } catch {
      return DECLINED;
    }
  }
  if (text.startsWith("'")) {
    const inner = text.slice(1, -1);
    const closed = text.length > 1 && text.endsWith("'") && !inner.replaceAll("''", '').includes("'");
    return closed ? inner.replaceAll("''", "'") : DECLINED;
  }
  if (text === 'true' || text === 'false') return text === 'true';
  if (/^\d{1,9}(?:\.\d{1,9})?$/.test(text)) return Number(text);
  const startsText =
    /^(?:[A-Za-z_/(<$\xc0-\uffff]|\d+\.\d+\.|\d+(?:[a-d]?-| )\w|\.[\w.-]*\/)/.test(text) && !KEYWORD.test(text);
  return startsText && !text.includes(': ') && !text.includes(' #') && !text.endsWith(':') ? text : DECLINED;
}
