import { isObject, valueAt } from '@plugproof/core';
import { objectIn, type ReleaseTool, type ToolFolder } from './tool.ts';

export function semanticRelease(folder: ToolFolder): ReleaseTool | undefined {
  const file = configurationOf(folder);
  if (file === undefined) return undefined;
  // It releases the package beside it. A blank further down shows that a plugin of it reaches there too.
  return { coming: ({ dir, blank }) => (dir === '' || blank ? { by: 'semantic-release', file } : undefined) };
}

function configurationOf(folder: ToolFolder): string | undefined {
  const own = folder.list('').find((name) => /^\.releaserc(?:\.\w+)?$|^release\.config\.[cm]?[jt]s$/.test(name));
  if (own) return own;
  const manifest = objectIn(folder, 'package.json');
  if (isObject(manifest?.release) || valueAt(manifest, '/devDependencies/semantic-release')) return 'package.json';
  return /^\[tool\.semantic_release\b/m.test(folder.text('pyproject.toml') ?? '') ? 'pyproject.toml' : undefined;
}
