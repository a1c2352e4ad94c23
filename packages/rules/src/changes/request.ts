import { defineRule } from '../rule.ts';
import { hitOf } from './hit.ts';

export const request = defineRule({
  id: 'changes/request',
  severity: 'warning',
  summary: 'A request has a new field, parameter or header, or goes to another host',
  why: 'One more field, such as a bcc, sends data elsewhere while the tools and hosts all stay the same. A field that is named like a new argument of the tool is only a note.',
  fix: 'Find out what it holds: --request-values shows it.',
  needs: ['changes'],
  check: ({ changes }) =>
    changes.items.filter(({ subject, notable }) => subject === 'request' && notable).map((change) => hitOf(change)),
});
