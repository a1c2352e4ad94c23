import type { Snapshot } from '@plugproof/core';
import { joinPath } from '../../paths.ts';
import { textOf } from '../../text-file.ts';

/** A project with a command, that needs an MCP library or has a registry entry. Judged without a TOML parser. */
export function isPythonServer(tree: Snapshot, dir: string): boolean {
  const text = textOf(tree, joinPath(dir, 'pyproject.toml')) ?? '';
  if (!/^\[(?:project|tool\.poetry)\.scripts\]|^scripts\s*[.=]/m.test(text)) return false;
  return (
    /["'](?:fast)?mcp(?:\[[\w, -]*\])?\s*[<>=~!@;("']|^(?:fast)?mcp\s*=/m.test(text) ||
    tree.entry(joinPath(dir, 'server.json')) !== undefined
  );
}
