import {
  decodeText,
  fromPointer,
  LIMITS,
  type Location,
  literalPattern,
  type Place,
  type Snapshot,
} from '@plugproof/core';
import { type Node, parseTree } from 'jsonc-parser';

interface Span {
  readonly offset: number;
  readonly length: number;
}

export type Locator = (place: Place, hide?: (line: string) => string | undefined) => Location;

const SNIPPET_WIDTH = 160;

/**
 * Turns places into lines and columns. `open` finds the file; `hide` redacts a whole line before it is cut, so that
 * half a secret cannot get through, or drops it. The last file stays parsed, since findings come in runs.
 */
export function createLocator(open: (file: string) => readonly [Snapshot, string] | undefined): Locator {
  let last: { file: string; text?: string; tree?: Node; starts?: number[] } | undefined;
  return (place, hide = (line) => line) => {
    const { file } = place;
    if (place.pointer === undefined && place.offset === undefined && place.line === undefined) return { file };
    if (last?.file !== file) last = { file, text: textOf(open(file)) };
    const { text } = last;
    if (text === undefined) return { file, line: place.line };
    last.starts ??= lineStarts(text);
    let span: Span | undefined;
    if (place.offset !== undefined) span = { offset: Math.min(place.offset, text.length), length: place.length ?? 1 };
    else if (place.line !== undefined) span = lineSpan(text, last.starts, place.line);
    else if (file.endsWith('.toml')) span = tomlSpan(text, fromPointer(place.pointer ?? ''));
    else {
      last.tree ??= treeOf(text);
      span = last.tree && jsonSpan(last.tree, fromPointer(place.pointer ?? ''), place.key ?? false);
    }
    return span ? { file, ...position(text, last.starts, span, hide) } : { file };
  };
}

function lineStarts(text: string): number[] {
  const starts = [0];
  for (const end = /\r\n?|\n/g; end.test(text); ) starts.push(end.lastIndex);
  return starts;
}

function textOf(found: readonly [Snapshot, string] | undefined): string | undefined {
  if (!found || (found[0].entry(found[1])?.size ?? 0) > LIMITS.documentBytes * 4) return undefined;
  try {
    return decodeText(found[0].read(found[1])).text;
  } catch {
    return undefined;
  }
}

function treeOf(text: string): Node | undefined {
  try {
    return parseTree(text, [], { allowTrailingComma: true });
  } catch {
    return undefined;
  }
}

function lineSpan(text: string, starts: readonly number[], line: number): Span | undefined {
  const start = starts[line - 1];
  if (start === undefined) return undefined;
  const whole = text.slice(start, starts[line]);
  return { offset: start + Math.max(0, whole.search(/\S/)), length: whole.trim().length };
}

function jsonSpan(root: Node, path: readonly string[], key: boolean): Span {
  let node = root;
  let name: Node | undefined;
  for (const segment of path) {
    const property =
      node.type === 'object' ? node.children?.findLast((child) => child.children?.[0]?.value === segment) : undefined;
    const next = node.type === 'array' ? node.children?.[Number(segment)] : property?.children?.[1];
    if (!next) return name ?? { offset: node.offset, length: 1 };
    [node, name] = [next, property?.children?.[0]];
  }
  return name && (key || node.type === 'object') ? name : node;
}

/** TOML parsers keep no positions, so each key is looked for after the one before it. */
function tomlSpan(text: string, path: readonly string[]): Span | undefined {
  let span: Span | undefined;
  for (const segment of path.filter((part) => !/^\d+$/.test(part))) {
    const escaped = literalPattern(segment);
    const pattern = new RegExp(`((?:^|[[.{,])[ \\t]*["']?)${escaped}["']?[ \\t]*[=.\\]]`, 'gm');
    pattern.lastIndex = span ? span.offset + span.length : 0;
    const match = pattern.exec(text);
    if (!match) break;
    span = { offset: match.index + (match[1]?.length ?? 0), length: segment.length };
  }
  return span;
}

function position(
  text: string,
  starts: readonly number[],
  span: Span,
  hide: (line: string) => string | undefined,
): Omit<Location, 'file'> {
  const index = Math.max(
    0,
    starts.findLastIndex((start) => start <= span.offset),
  );
  const start = starts[index] ?? 0;
  const whole = text.slice(start, starts[index + 1]).replace(/\r?\n?$/, '');
  const column = span.offset - start + 1;
  const endColumn = Math.max(column + 1, Math.min(column + span.length, whole.length + 1));
  const shown = hide(whole);
  const from = whole.length > SNIPPET_WIDTH ? Math.max(0, column - 41) : 0;
  return {
    line: index + 1,
    column,
    endLine: index + 1,
    endColumn,
    snippet: shown?.slice(from, from + SNIPPET_WIDTH),
    snippetColumn: from > 0 && shown !== undefined ? from + 1 : undefined,
  };
}
