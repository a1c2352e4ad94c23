import { reportedElsewhere } from '../reported.ts';
import { defineRule } from '../rule.ts';
import { scanOf } from './scan.ts';

export const unscannedFile = defineRule({
  id: 'security/unscanned-file',
  severity: 'warning',
  summary: 'A shipped file could not be read',
  why: 'It was not searched for secrets or hidden text, so a pass would say more than is known.',
  fix: 'Make the file readable, or leave it out of the package.',
  needs: ['target'],
  check: ({ target }) =>
    scanOf(target)
      .unread.filter(({ file }) => !reportedElsewhere(target, file))
      .map(({ file, reason }) => ({ message: `not scanned: ${reason}`, at: { file } })),
});
