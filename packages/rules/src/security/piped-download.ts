import { defineRule } from '../rule.ts';
import { dangerHits } from './danger-hits.ts';

export const pipedDownload = defineRule({
  id: 'security/piped-download',
  severity: 'error',
  summary: 'A download is piped to a shell',
  why: 'What runs is whatever the address serves on the day, and nobody has reviewed it. It is an error in a server command, hook or install script, a warning in a script that someone has to start, and a note in a skill that documents an installer.',
  fix: 'Ship the script in the package, or download a fixed version and check its digest before it runs.',
  needs: ['target'],
  check: ({ target }) =>
    dangerHits(target, 'download', 'downloads code and runs it', {
      unasked: 'error',
      script: 'warning',
      prose: 'note',
    }),
});
