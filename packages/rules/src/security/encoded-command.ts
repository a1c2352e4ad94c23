import { defineRule } from '../rule.ts';
import { dangerHits } from './danger-hits.ts';

export const encodedCommand = defineRule({
  id: 'security/encoded-command',
  severity: 'error',
  summary: 'A command is decoded and then run',
  why: 'The encoding keeps a reviewer from seeing what runs. In a script that someone has to start, it is a warning.',
  fix: 'Write the command out, or put it in a script file.',
  needs: ['target'],
  check: ({ target }) =>
    dangerHits(target, 'encoded', 'runs encoded code', { unasked: 'error', script: 'warning', prose: 'error' }),
});
