import { decodeText, isObject, type JsonObject, PlugproofError, reasonOf } from '@plugproof/core';
import { type Client, parseDocument } from '@plugproof/manifest-schema';
import type { Edit } from '../edits.ts';
import { textEdit } from '../text-edit.ts';
import { insertJson } from './insert-json.ts';

export interface ServerFile extends Pick<Client, 'key' | 'syntax'> {
  readonly file: string;
  /** Absent when there is no such file yet. */
  readonly before?: Uint8Array;
  /** What a missing or empty file starts as. */
  readonly initial?: string;
  /** An equal entry of the same name is no conflict, and changes nothing. */
  readonly mayHaveIt?: boolean;
}

const refusal = (file: string, reason: string, hint?: string) =>
  new PlugproofError('refused', `${file}: ${reason}; no file was changed`, { hint });

/** A parser that throws `refused`, with `failure` as the reason. */
export async function parserFor({ file, syntax }: Pick<ServerFile, 'file' | 'syntax'>) {
  const toml = syntax === 'toml' ? await import('smol-toml') : undefined;
  return (text: string, failure = 'it cannot be read'): unknown => {
    try {
      return toml ? toml.parse(text, { integersAsBigInt: 'asNeeded' }) : parseJson(text);
    } catch (error) {
      // The rest of the TOML parser's message quotes the file, which may hold secrets.
      throw refusal(file, `${failure} (${reasonOf(error).split('\n')[0]})`);
    }
  };
}

/** The edit that adds one server to a configuration file. Throws `refused` for a broken file or a name that is taken. */
export async function addServer(
  { file, before, key, syntax, initial = '', mayHaveIt }: ServerFile,
  name: string,
  entry: JsonObject,
): Promise<Edit> {
  const refuse = (reason: string, hint?: string) => refusal(file, reason, hint);
  const toml = syntax === 'toml' ? await import('smol-toml') : undefined;
  const parse = await parserFor({ file, syntax });
  const root = parse(decodeText(before ?? new Uint8Array(), file).text);
  if (!isObject(root)) throw refuse('its top level is not an object');
  const servers = root[key] === undefined ? {} : root[key];
  if (!isObject(servers)) throw refuse(`"${key}" is not an object`);
  if (mayHaveIt && JSON.stringify(servers[name]) === JSON.stringify(entry))
    return textEdit(file, before, (text) => text);
  if (Object.hasOwn(servers, name))
    throw refuse(`it already has a server called "${name}"`, 'Choose another name with --name.');

  return textEdit(file, before, (text) => {
    if (!toml) return insertJson(text.trim() ? text : initial, key, name, entry);
    const gap = text.trim() === '' || /\n\r?\n$/.test(text) ? '' : text.endsWith('\n') ? '\n' : '\n\n';
    const table = toml.stringify({ [key]: { [name]: entry } }).replace(`[${key}]\n`, '');
    const changed = `${text}${gap}${table.trim()}\n`;
    parse(changed, `a table cannot be added to "${key}" the way that it is written`);
    return changed;
  });
}

function parseJson(text: string): unknown {
  if (text.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, '').trim() === '') return {};
  const { value, error } = parseDocument('', Buffer.from(text));
  if (error) throw new Error(`${error.message}, on line ${text.slice(0, error.at.offset).split('\n').length}`);
  return value;
}
