import { INSTALL_SCRIPTS } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { absence } from './absence.ts';
import { binsOf, hasScript } from './npm-package.ts';
import { isExcused } from './unbuilt.ts';

export const missingBin = defineRule({
  id: 'packaging/missing-bin',
  severity: 'error',
  summary: "The file of a package's command is not shipped",
  why: 'npm installs the package without a word and makes no link, so the command is not found, or an older global copy answers. In a working tree that has not been built, the file is listed as not checked instead.',
  fix: 'Build the package before it is packed, and check the path in "bin".',
  needs: ['target'],
  *check({ target }) {
    const { packed, problems, origin } = target;
    if (!packed) return;
    const [first, ...others] = binsOf(target).filter(
      ({ path }) => packed.entry(path)?.kind !== 'file' && !isExcused(target, path),
    );
    if (!first) return;
    // A plugin manifest that starts the same file has reported it already.
    if (problems.some(({ effect, missing }) => missing === first.path && (effect === 'skip' || effect === 'reject')))
      return;
    if (packed.files.some(({ path, kind }) => kind === 'other' && first.path.startsWith(`${path}/`))) return;
    const { why, fix } = absence(target, packed, first.path);
    const mayBeFetched =
      hasScript(target, INSTALL_SCRIPTS) && (origin === 'archive' || !/\.[cm]?[jt]s$/.test(first.path));
    yield {
      message: `the command ${first.name} is ${first.path || 'a file with no name'}, which ${why}`,
      at: first.at,
      fix,
      severity: mayBeFetched ? 'warning' : first.severity,
      detail: others.map(({ name, path }) => `${name}: ${path} is missing too`),
    };
  },
});
