import { isObject, type JsonObject, type Snapshot } from '@plugproof/core';
import { readDocument } from '../../document.ts';
import type { ReadInput } from '../../model.ts';
import { baseName, joinPath } from '../../paths.ts';

/** Libraries that a server is built on. The client-only packages are not among them. */
const SDK = /^(?:@modelcontextprotocol\/(?:sdk|server|node|express|hono)|fastmcp|mcp-framework|xmcp|tmcp|mcp-lite)$/;

/** The names that npm links, which drop any scope or folder. */
export function binNames({ name, bin }: JsonObject): string[] {
  if (typeof bin === 'string') return typeof name === 'string' && bin ? [baseName(name)] : [];
  if (Array.isArray(bin)) return bin.filter((path) => typeof path === 'string').map(baseName);
  return isObject(bin)
    ? Object.keys(bin)
        .filter((key) => typeof bin[key] === 'string')
        .map(baseName)
    : [];
}

export function isNpmServer(tree: Snapshot, dir: string, origin: ReadInput['origin']): boolean {
  const named = origin === 'archive' && dir === '';
  // An archive is one package: those inside it are its parts.
  if (origin === 'archive' && !named) return false;
  const document = readDocument(tree, joinPath(dir, 'package.json'));
  if (!document) return false;
  const { value, text } = document;
  if (!isObject(value))
    return named || (text.includes('"bin"') && /"mcp"|"mcpName"|@modelcontextprotocol\//.test(text));
  if (binNames(value).length === 0) return false;
  return (
    named ||
    value.mcpName !== undefined ||
    tree.entry(joinPath(dir, 'server.json')) !== undefined ||
    (Array.isArray(value.keywords) && value.keywords.includes('mcp') && (dir === '' || !isOtherTool(value))) ||
    [value.dependencies, value.devDependencies, value.peerDependencies].some(
      (group) => isObject(group) && Object.keys(group).some((dependency) => SDK.test(dependency)),
    )
  );
}

/** A command-line tool in a server's repository often shares its keywords, and says nothing else of MCP. */
function isOtherTool(manifest: JsonObject): boolean {
  const { name, description, keywords } = manifest;
  const about = [name, description, ...binNames(manifest)].join(' ');
  return /\bcli\b/i.test(`${about} ${keywords}`) && !/mcp|model context protocol/i.test(about);
}
