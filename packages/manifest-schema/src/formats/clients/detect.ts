import { type HostId, isObject, type Snapshot } from '@plugproof/core';
import { readDocument } from '../../document.ts';
import { HOST_LIST } from '../../hosts/index.ts';
import { joinPath } from '../../paths.ts';
import { textOf } from '../../text-file.ts';
import type { ClientProfile } from './dialect.ts';

const profiles = HOST_LIST.map(({ client }) => client);
const depth = (file: string) => file.split('/').length;

/** The ends of the paths by which a host's file is known. A project's files come first, the nearest of them first. */
export const CLIENT_FILES: readonly (readonly [string, HostId])[] = [
  ...profiles
    .flatMap(({ projectFile, host }) => (projectFile ? [[projectFile, host] as const] : []))
    .sort(([a], [b]) => depth(a) - depth(b)),
  ...profiles.flatMap(({ fileName, host }) => (fileName ? [[fileName, host] as const] : [])),
];

/** Those of a folder's client files that are about servers. Two of them also hold other settings. */
export const clientFilesIn = (tree: Snapshot, dir = '') =>
  CLIENT_FILES.filter(([file]) => {
    const path = joinPath(dir, file);
    return tree.entry(path) && (file.endsWith('mcp.json') || /mcp[_-]?servers/i.test(textOf(tree, path) ?? ''));
  });

/** The host that keeps a file of this name in a folder of this name. */
export function hostByPath(folderName: string, file: string): HostId | undefined {
  const path = `/${folderName}/${file}`;
  const known = CLIENT_FILES.find(([end]) => path.endsWith(`/${end}`))?.[1];
  const isOwn = ({ settingsName, userFiles }: ClientProfile) =>
    file === settingsName || userFiles.some((pattern) => pattern.endsWith(path));
  return known ?? profiles.find(isOwn)?.host;
}

/** A named file is a client's by its name or by its shape. */
export function isClientFile(tree: Snapshot, file: string): boolean {
  if (file.endsWith('.toml')) return /^\s*\[?\s*mcp[_-]?servers\b/im.test(textOf(tree, file) ?? '');
  if (hostByPath('', file) || /^mcp(?:[_-]config)?\.jsonc?$/.test(file)) return true;
  const { value, text = '' } = readDocument(tree, file) ?? {};
  if (!isObject(value)) return /"(?:mcpServers|servers)"\s*:\s*\{/.test(text);
  return [value.mcpServers, value.servers, value.mcp_servers, isObject(value.mcp) && value.mcp.servers].some(isObject);
}
