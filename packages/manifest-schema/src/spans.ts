import { type Node, parseTree } from 'jsonc-parser';

export interface DocumentSpan {
  readonly offset: number;
  readonly length: number;
}

/** Where the value at a path is written, or with `key` its name. A path to nothing gives its nearest parent. */
export type SpanFinder = (path: readonly string[], key: boolean) => DocumentSpan | undefined;

export function jsonSpans(text: string): SpanFinder {
  const root = treeOf(text);
  const indexed = new Map<Node, Map<unknown, Node>>();
  const propertyOf = (object: Node, name: string) => {
    // Of two equal keys the last counts.
    const properties =
      indexed.get(object) ?? new Map(object.children?.map((child) => [child.children?.[0]?.value, child]));
    indexed.set(object, properties);
    return properties.get(name);
  };
  return (path, key) => {
    if (!root) return undefined;
    let node = root;
    let name: Node | undefined;
    for (const segment of path) {
      const property = node.type === 'object' ? propertyOf(node, segment) : undefined;
      const next = node.type === 'array' ? node.children?.[Number(segment)] : property?.children?.[1];
      if (!next) return name ?? { offset: node.offset, length: 1 };
      [node, name] = [next, property?.children?.[0]];
    }
    return name && (key || node.type === 'object') ? name : node;
  };
}

function treeOf(text: string): Node | undefined {
  try {
    return parseTree(text, [], { allowTrailingComma: true });
  } catch {
    return undefined;
  }
}

/** A bare or quoted key: at the start of a line, in a table's header, after a dot, or in an inline table. */
const TOML_KEY = /(?<=^|[[.{,])[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([\w-]+))(?=[ \t]*[=.\]])/gm;

/** TOML parsers keep no positions, so each key of a path is looked for after the one before it. */
export function tomlSpans(text: string): SpanFinder {
  const offsets = new Map<string, number[]>();
  for (const { 0: written, 1: double, 2: single, 3: bare, index } of text.matchAll(TOML_KEY)) {
    const name = double ?? single ?? bare ?? '';
    const known = offsets.get(name) ?? [];
    offsets.set(name, known);
    known.push(index + written.length - name.length - (bare ? 0 : 1));
  }
  return (path) => {
    let span: DocumentSpan | undefined;
    for (const segment of path.filter((part) => !/^\d+$/.test(part))) {
      const all = offsets.get(segment) ?? [];
      const offset = all[lastAtOrBefore(all, span?.offset ?? -1) + 1];
      if (offset === undefined) break;
      span = { offset, length: segment.length };
    }
    return span;
  };
}

/** The index of the last number in an ascending list that is at most `value`, or -1. */
export function lastAtOrBefore(ascending: readonly number[], value: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] ?? Infinity) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
