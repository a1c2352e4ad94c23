import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isObject } from '@plugproof/core';
import { ancestors } from '../../git/repository.ts';
import { wayTo } from '../../paths.ts';
import { IgnoreRules } from '../../sources/folder/ignore-rules.ts';
import { objectAt, strings, textOrEmpty } from './manifest.ts';

export interface Workspace {
  readonly root: string;
  /** pnpm, Yarn and Bun replace `workspace:` and `catalog:` when they publish. npm does not. */
  readonly rewrites: boolean;
}

/** The workspace that `dir` is the root or a member of. It looks no higher than the repository. */
export function findWorkspace(dir: string): Workspace | undefined {
  for (const root of ancestors(dir)) {
    const has = (name: string) => existsSync(join(root, name));
    if (has('pnpm-workspace.yaml')) return { root, rewrites: true };
    const { workspaces, packageManager } = objectAt(join(root, 'package.json')) ?? {};
    if (workspaces && (root === dir || memberTest(workspaces)(`${wayTo(root, dir)}/package.json`))) {
      const rewrites =
        /^(?:yarn|bun|pnpm)@/.test(textOrEmpty(packageManager)) || ['yarn.lock', 'bun.lock', 'bun.lockb'].some(has);
      return { root, rewrites };
    }
    if (has('.git')) break;
  }
  return undefined;
}

/** Tells whether the path of a package.json is that of a member. `declared` is a list of globs, or `{ packages }`. */
export function memberTest(declared: unknown): (manifestPath: string) => boolean {
  const patterns = strings(isObject(declared) ? declared.packages : declared).map((glob) =>
    glob.replace(/^(!?)(?:\.\/)?(.*?)\/?$/, '$1/$2/package.json'),
  );
  const rules = new IgnoreRules(() => patterns.join('\n'), '');
  return (path) => {
    const nameAt = path.lastIndexOf('/') + 1;
    return rules.ignores(path.slice(0, nameAt), path.slice(nameAt));
  };
}
