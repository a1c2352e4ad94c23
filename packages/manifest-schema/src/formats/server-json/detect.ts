import { isObject, type Snapshot } from '@plugproof/core';
import { readDocument } from '../../document.ts';
import { joinPath } from '../../paths.ts';

const SCHEMA = /modelcontextprotocol\.io\/[^"]*server(?:\.schema)?\.json/;

/** Other tools have a `server.json` too, so in a folder the content must say that it is the registry's. */
export function hasRegistryEntry(tree: Snapshot, dir: string): boolean {
  const document = readDocument(tree, joinPath(dir, 'server.json'));
  const value = document?.value;
  if (!isObject(value)) return /modelcontextprotocol\.io|"(?:registryType|remotes)"/.test(document?.text ?? '');
  if (isRegistrySchema(value.$schema)) return true;
  const lists = [value.packages, value.remotes].filter((list) => Array.isArray(list));
  const typed = lists
    .flat()
    .some((item) => isObject(item) && (item.registryType ?? item.registry_type ?? item.registry_name));
  return typed || (lists.length > 0 && typeof value.name === 'string' && value.name.includes('/'));
}

/** A named file gets the benefit of the doubt: it is an entry if it has no key that an entry would not have. */
export function isRegistryFile(tree: Snapshot, file: string): boolean {
  const { value, text = '' } = readDocument(tree, file) ?? {};
  if (!isObject(value)) return file === 'server.json' || SCHEMA.test(text);
  if (isObject(value.mcpServers) || isObject(value.servers)) return false;
  if (file === 'server.json') return true;
  if (value.$schema !== undefined) return isRegistrySchema(value.$schema);
  if (Array.isArray(value.packages) || Array.isArray(value.remotes)) return true;
  const keys = Object.keys(value);
  const own = [
    'name',
    'title',
    'description',
    'version',
    'version_detail',
    'repository',
    'websiteUrl',
    'icons',
    '_meta',
  ];
  return keys.length >= 2 && keys.every((key) => own.includes(key)) && !/^(?:package|plugin)\.json$/.test(file);
}

const isRegistrySchema = (url: unknown): boolean => typeof url === 'string' && SCHEMA.test(url);
