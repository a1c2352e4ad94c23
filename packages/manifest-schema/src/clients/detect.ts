import { HOST_IDS, type HostId, isObject, type Snapshot } from '@plugproof/core';
import { readDocument } from '../document.ts';
import { joinPath } from '../paths.ts';
import { textOf } from '../text-file.ts';
import { CLIENTS } from './table.ts';

/** The ends of the paths by which a host's file is known. */
export const CLIENT_FILES: Readonly<Record<string, HostId>> = {
  '.mcp.json': 'claude-code',
  '.codex/config.toml': 'codex',
  '.cursor/mcp.json': 'cursor',
  '.vscode/mcp.json': 'vscode',
  '.gemini/settings.json': 'gemini-cli',
  'claude_desktop_config.json': 'claude-desktop',
  'cline_mcp_settings.json': 'cline',
};

/** Those of a folder's client files that are about servers. Two of them also hold other settings. */
export const clientFilesIn = (tree: Snapshot, dir = ''): [string, HostId][] =>
  Object.entries(CLIENT_FILES).filter(([file]) => {
    const path = joinPath(dir, file);
    return tree.entry(path) && (file.endsWith('mcp.json') || /mcp[_-]?servers/i.test(textOf(tree, path) ?? ''));
  });

/** The host that keeps a file of this name in a folder of this name. */
export function hostByPath(folderName: string, file: string): HostId | undefined {
  const path = `/${folderName}/${file}`;
  const known = Object.entries(CLIENT_FILES).find(([end]) => path.endsWith(`/${end}`))?.[1];
  if (known || file === '.claude.json') return known ?? 'claude-code';
  return HOST_IDS.find((host) => CLIENTS[host].userFiles.some((pattern) => pattern.endsWith(path)));
}

/** A named file is a client's by its name or by its shape. */
export function isClientFile(tree: Snapshot, file: string): boolean {
  if (file.endsWith('.toml')) return /^\s*\[?\s*mcp[_-]?servers\b/im.test(textOf(tree, file) ?? '');
  if (hostByPath('', file) || /^mcp(?:[_-]config)?\.jsonc?$/.test(file)) return true;
  const { value, text = '' } = readDocument(tree, file) ?? {};
  if (!isObject(value)) return /"(?:mcpServers|servers)"\s*:\s*\{/.test(text);
  return [value.mcpServers, value.servers, value.mcp_servers, isObject(value.mcp) && value.mcp.servers].some(isObject);
}
