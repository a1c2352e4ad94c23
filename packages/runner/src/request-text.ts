import { isUtf8 } from 'node:buffer';
import { decodeText, fromPointer, LIMITS, reasonOf } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';

interface ParsedText {
  readonly value: unknown;
  /** Where the value at a path starts, if there is one. */
  offsetOf(path: (string | number)[]): number | undefined;
}

interface SyntaxFault {
  readonly reason: string;
  readonly offset: number;
}

/** The value in a request file. `lineOf` takes a JSON pointer, and a key that is missing gets the line of its parent. */
export async function parseRequestText(source: string | Uint8Array, label: string) {
  const { text, encoding } = decodeText(typeof source === 'string' ? Buffer.from(source) : source, label);
  const lineAt = (offset: number) => text.slice(0, offset).split(/\r\n?|\n/).length;
  // A tool would be called with a replacement character in place of each such letter.
  if (typeof source !== 'string' && encoding === 'utf-8' && !isUtf8(source))
    throw usage(`${label}:${lineAt(text.indexOf('\ufffd'))}: not valid UTF-8; save it as UTF-8`);
  if (text.trim() === '') throw usage(`${label}: it is empty`);
  const json = parseJson(text);
  const parsed = 'value' in json || /\.jsonc?$/i.test(label) ? json : await parseYaml(text.replace(/\r(?!\n)/g, '\n'));
  if ('reason' in parsed) throw usage(`${label}:${lineAt(parsed.offset)}: ${parsed.reason}`);
  const offsetOf = (path: (string | number)[]): number =>
    parsed.offsetOf(path) ?? (path.length > 0 ? offsetOf(path.slice(0, -1)) : 0);
  const pathOf = (pointer: string) => fromPointer(pointer).map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return { value: parsed.value, lineOf: (pointer: string) => lineAt(offsetOf(pathOf(pointer))) };
}

function parseJson(text: string): ParsedText | SyntaxFault {
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (first) {
      const words = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
      // Three characters show a typographic quote or a code fence, and too little of a key that was passed by mistake.
      const near = text.slice(first.offset, first.offset + Math.min(first.length, 3));
      return { reason: `not valid JSON: ${words.toLowerCase()}${near && ` at ${near}`}`, offset: first.offset };
    }
    // The parser's objects have no prototype, and the copy gives them the usual one.
    const value: unknown = tree && structuredClone(getNodeValue(tree));
    return { value, offsetOf: (path) => tree && findNodeAtLocation(tree, path)?.offset };
  } catch {
    // The parser recurses, so only depth makes it throw.
    return { reason: `it nests deeper than the limit of ${LIMITS.nesting}`, offset: 0 };
  }
}

async function parseYaml(text: string): Promise<ParsedText | SyntaxFault> {
  const { isMap, isNode, parseDocument } = await import('yaml');
  try {
    const document = parseDocument(text, {
      prettyErrors: false,
      logLevel: 'error',
      merge: true,
      resolveKnownTags: false,
    });
    const [first] = document.errors;
    if (first) return { reason: `not valid YAML: ${first.message}`, offset: first.pos[0] };
    return {
      value: document.toJS({ maxAliasCount: LIMITS.yamlAliases }),
      offsetOf(path) {
        const parent = document.getIn(path.slice(0, -1), true);
        // A block starts on the line after its key, so the key is the better place.
        const pair = isMap(parent) && parent.items.find(({ key }) => String(key) === String(path.at(-1)));
        const node = pair ? pair.key : document.getIn(path, true);
        return isNode(node) ? node.range?.[0] : undefined;
      },
    };
  } catch (error) {
    // An alias that names nothing, or too many aliases, shows only when the value is built, and comes with no place.
    return { reason: `not valid YAML: ${reasonOf(error)}`, offset: Math.max(text.search(/(?<=[\s[,])\*\w/), 0) };
  }
}
