import { INSTALL_SCRIPTS, type Snapshot } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { objectOf } from '../values.ts';
import { absence } from './absence.ts';
import { graphsOf } from './code/graph.ts';
import { hasScript, jsonIn } from './npm-package.ts';
import { isExcused } from './unbuilt.ts';

export const missingImport = defineRule({
  id: 'packaging/missing-import',
  severity: 'error',
  summary: 'Code imports a file that is not shipped',
  why: 'It works in the checkout, and stops with "Cannot find module" for every user. Only imports that are certain to run at start-up count.',
  fix: 'Ship the file.',
  needs: ['target'],
  *check({ target }) {
    const seen = new Set<string>();
    for (const { started, missing } of graphsOf(target)) {
      const { files, by } = started;
      for (const { path, specifier, at } of missing) {
        // A folder that is missing is one cause, however many of its files are imported.
        const key = firstAbsent(files, path);
        if (seen.has(key) || (by !== 'mcpb' && /(?:^|\/)node_modules$/.test(key))) continue;
        if (by === 'npm' && isExcused(target, path)) continue;
        seen.add(key);
        const meant = ['.js', '/index.js'].find((ending) => files.entry(path + ending));
        const { why, fix } = meant
          ? { why: 'is not a whole file name, as an ES module needs', fix: `Write ${specifier}${meant}.` }
          : absence(target, files, path);
        const mayBeBuilt =
          !meant &&
          by === 'npm' &&
          !files.leftOut(path) &&
          (hasScript(target, INSTALL_SCRIPTS) || isBuiltOnInstall(files, path));
        yield {
          message: `${at.file} imports ${path}, which ${why}`,
          at,
          fix,
          key,
          severity: mayBeBuilt ? 'warning' : started.severity,
        };
      }
    }
  },
});

/** The file belongs to a bundled dependency that has an install script. */
function isBuiltOnInstall(files: Snapshot, path: string): boolean {
  const folder = /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+\//.exec(path)?.[0];
  const scripts = objectOf(folder && jsonIn(files, `${folder}package.json`)?.scripts);
  return INSTALL_SCRIPTS.some((name) => scripts[name]);
}

function firstAbsent(files: Snapshot, path: string): string {
  const parts = path.split('/');
  const end = parts.findIndex(
    (part, index) => part !== '..' && files.resolve(parts.slice(0, index + 1).join('/')) === undefined,
  );
  return end < 0 ? path : parts.slice(0, end + 1).join('/');
}
