import { sha256 } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { defineRule } from '../rule.ts';
import { identityOf } from './identity.ts';

export const anyChange = defineRule({
  id: 'changes/any',
  severity: 'error',
  summary: 'Something changed, and `--fail-on change` was given',
  why: 'What was reviewed once is meant to stay exactly as it was, as with a remote server that can change at any time.',
  fix: 'Review the changes, then keep the new report to compare with.',
  needs: ['changes'],
  *check({ changes: { failOnChange, items, files, installed } }) {
    const [paths = [], packages = []] = [files, installed].map((lists) => Object.values(lists ?? {}).flat());
    const counts = [
      items.length > 0 && plural(items.length, 'change'),
      paths.length > 0 && plural(paths.length, 'file differs', 'files differ'),
      packages.length > 0 && plural(packages.length, 'installed package differs', 'installed packages differ'),
    ].filter(Boolean);
    if (!failOnChange || counts.length === 0) return;
    yield {
      message: `--fail-on change: ${counts.join(', ')}`,
      key: sha256(JSON.stringify([items.map(identityOf), paths, packages])),
    };
  },
});
