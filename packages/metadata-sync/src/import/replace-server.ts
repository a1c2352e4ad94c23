import { isDeepStrictEqual } from 'node:util';
import { decodeText, isObject, type JsonObject, PlugproofError, toPointer, valueAt } from '@plugproof/core';
import { type Node, parseTree } from 'jsonc-parser';
import type { Edit } from '../edits.ts';
import { textEdit } from '../text-edit.ts';
import { parserFor, type ServerFile } from './add-server.ts';

type HostFile = Pick<ServerFile, 'file' | 'before' | 'syntax'>;

/** The entry at this path of a host's file, if there is one. Throws `refused` for a broken file. */
export async function entryAt(file: HostFile, path: readonly string[]): Promise<JsonObject | undefined> {
  const parse = await parserFor(file);
  const entry = valueAt(parse(decodeText(file.before ?? new Uint8Array(), file.file).text), toPointer(...path));
  return isObject(entry) ? entry : undefined;
}

/** The edit that puts `entry` in the place of the one at this path. Nothing else in the file changes. */
export async function replaceServer(file: HostFile, path: readonly string[], entry: JsonObject): Promise<Edit> {
  const parse = await parserFor(file);
  const toml = file.syntax === 'toml' ? await import('smol-toml') : undefined;
  return textEdit(file.file, file.before, (text) => {
    const wanted = plain(parse(text));
    const parent = valueAt(wanted, toPointer(...path.slice(0, -1)));
    Object.assign(parent as object, { [path.at(-1) ?? '']: plain(entry) });
    if (isDeepStrictEqual(wanted, plain(parse(text)))) return text;
    const changed = toml ? replaceTable(text, path, entry, toml) : replaceJson(text, path, entry);
    if (changed !== undefined && isDeepStrictEqual(plain(parse(changed)), wanted)) return changed;
    throw new PlugproofError(
      'refused',
      `${file.file}: ${path.join('.')} cannot be replaced the way that it is written; no file was changed`,
      {
        hint: 'Remove that entry, and try again.',
      },
    );
  });
}

const plain = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item)));

function replaceJson(text: string, path: readonly string[], entry: JsonObject): string | undefined {
  const member = (parent: Node | undefined, key: string) =>
    parent?.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
  const node = path.reduce(member, parseTree(text, [], { allowTrailingComma: true }));
  if (!node) return undefined;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '';
  const outer = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', node.offset) + 1))?.[0] ?? '';
  const value = JSON.stringify(entry, null, indent).replaceAll('\n', `\n${outer}`);
  return text.slice(0, node.offset) + value + text.slice(node.offset + node.length);
}

/** Replaces the entry's table and its subtables. The comments and blank lines at the end of each belong to what follows. */
function replaceTable(text: string, path: readonly string[], entry: JsonObject, toml: typeof import('smol-toml')) {
  const isOurs = (section: string) => {
    try {
      return valueAt(toml.parse(/^[ \t]*\[.*/.exec(section)?.[0] ?? ''), toPointer(...path)) !== undefined;
    } catch {
      return false;
    }
  };
  const sections = text.split(/^(?=[ \t]*\[[^\]\n,]+\][ \t]*(?:#.*)?\r?$)/m);
  const first = sections.findIndex(isOurs);
  if (first === -1) return undefined;
  const nested = path.reduceRight<JsonObject>((inner, key) => ({ [key]: inner }), entry);
  const table = toml.stringify(nested).replace(`[${path[0]}]\n`, '').trim();
  // A blank line between two of its own tables goes with them.
  const gap = (at: number) => (isOurs(sections[at + 1] ?? '') ? '' : tail(sections[at] ?? ''));
  const tail = (section: string) => /(?<=\n)(?:[ \t]*(?:#.*)?\r?\n)*$/.exec(section)?.[0] ?? '';
  return sections
    .map((section, at) => (isOurs(section) ? `${at === first ? `${table}\n` : ''}${gap(at)}` : section))
    .join('');
}
