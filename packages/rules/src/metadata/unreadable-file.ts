import { defineRule } from '../rule.ts';
import { allVersionsOf } from './versions.ts';

export const unreadableFile = defineRule({
  id: 'metadata/unreadable-file',
  severity: 'error',
  summary: 'A lockfile or changelog is broken',
  why: 'Its version cannot be compared with the others, and `npm ci` refuses a lockfile that it cannot parse.',
  fix: 'Mend the file. `npm install --package-lock-only` writes a lockfile anew.',
  needs: ['target'],
  check: ({ target }) => allVersionsOf(target).flatMap(({ broken }) => broken),
});
