import type { Snapshot } from '@plugproof/core';
import { distInfoIn, readSetup } from '@plugproof/core/internal';
import { isFixture } from '../../fixtures.ts';
import { foldersAbove, joinPath, parentOf } from '../../paths.ts';
import { textOf } from '../../text-file.ts';

const SCRIPTS = /^\[(?:project|tool\.poetry)\.scripts\]|^scripts\s*[.=]/m;
const NEEDS_SDK = /["'](?:fast)?mcp(?:\[[\w, -]*\])?\s*[<>=~!@;("']|^(?:fast)?mcp\s*=/m;
const DYNAMIC = /^dynamic *= *\[[^\]]*["']dependencies/m;
const SDK_LINE = /^\s*(?:fast)?mcp(?![\w.-])/im;
const STARTS_IT = /^(?:\.\w+-plugin|(?:plugin|manifest|gemini-extension)\.json)$/;
const MAX_FILES_READ = 200;

/** Whether a plugin or a bundle lies here, whose own manifest says how its Python code is started. */
const hasOwnManifest = (tree: Snapshot, dir: string): boolean =>
  tree.list(dir)?.some((name) => STARTS_IT.test(name)) === true;

/** A project that has a registry entry, or needs an MCP library and has a command or a server. Judged without a TOML parser. */
export function isPythonServer(tree: Snapshot, dir: string): boolean {
  const text = textOf(tree, joinPath(dir, 'pyproject.toml')) ?? '';
  const isListed = tree.entry(joinPath(dir, 'server.json')) !== undefined;
  if (SCRIPTS.test(text)) return isListed || NEEDS_SDK.test(text) || (DYNAMIC.test(text) && listsSdk(tree, dir));
  if (!/^\[(?:project|tool\.poetry)\]/m.test(text)) return isSetupServer(tree, dir, isListed);
  if (!NEEDS_SDK.test(text)) return false;
  if (isListed && /"pypi"/.test(textOf(tree, joinPath(dir, 'server.json')) ?? '')) return true;
  if ([dir, ...foldersAbove(dir)].some((folder) => hasOwnManifest(tree, folder))) return false;
  return serverFiles(tree.below(dir)).length > 0;
}

const listsSdk = (tree: Snapshot, dir: string): boolean =>
  SDK_LINE.test(textOf(tree, joinPath(dir, 'requirements.txt')) ?? '');

function isSetupServer(tree: Snapshot, dir: string, isListed: boolean): boolean {
  const { name, scripts, requires } = readSetup((file) => textOf(tree, joinPath(dir, file)));
  const needsSdk = () => (requires.length > 0 ? SDK_LINE.test(requires.join('\n')) : listsSdk(tree, dir));
  return name !== undefined && scripts.length > 0 && (isListed || needsSdk());
}

/** A wheel or a source archive. Whoever names one means it as a server. */
export const isPythonRelease = (tree: Snapshot): boolean =>
  tree.entry(`${distInfoIn(tree.list(''))}/WHEEL`) !== undefined || tree.entry('PKG-INFO') !== undefined;

/** The modules that make an MCP server, the shallowest first. A client or a library has none. */
export function serverFiles(files: Snapshot): string[] {
  const makesServer = (code = '') =>
    /^ *(?:from|import) (?:fastmcp|mcp\.server)\b/m.test(code) &&
    /^ *\w[\w.: ]*= *(?:\w+\.)?(?:FastMCP|MCPServer|Server)[(.]/m.test(code);
  return files.files
    .map(({ path }) => path)
    .filter((path) => path.endsWith('.py') && !isFixture(parentOf(path)))
    .filter((path) => !/(?:^|\/)(?:tests?|examples?|docs?|\.?venv|site-packages)\/|(?:^|\/)test_/.test(path))
    .sort((a, b) => a.split('/').length - b.split('/').length)
    .slice(0, MAX_FILES_READ)
    .filter((path) => makesServer(textOf(files, path)));
}
