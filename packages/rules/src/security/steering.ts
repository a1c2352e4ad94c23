import { defineRule } from '../rule.ts';
import { scanOf } from './scan.ts';

export const steering = defineRule({
  id: 'security/steering',
  severity: 'warning',
  summary: 'A skill, command or agent tells the model to ignore its instructions',
  why: "A plugin adds to the user's and the host's instructions and has no standing to cancel them. Advice that quotes the phrase passes.",
  fix: 'Say what the model should do, and leave its other instructions alone.',
  needs: ['target'],
  check: ({ target }) =>
    scanOf(target).steering.map(({ description, ...at }) => ({ message: `${at.file} ${description}`, at })),
});
