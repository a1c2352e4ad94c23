import { defineRule } from '../rule.ts';
import { stringsMatching } from './declared.ts';
import { findConcealment } from './detect/concealment.ts';
import { scanOf } from './scan.ts';

export const concealment = defineRule({
  id: 'security/concealment',
  severity: 'error',
  summary: 'Text tells the model to hide something from the user',
  why: 'The user can only refuse what they know of. Advice that quotes such an attack passes, and so does keeping noise or a secret out of an answer.',
  fix: 'Remove the instruction. If it is about brevity, say what to leave out and why.',
  needs: ['target'],
  *check({ target }) {
    const strings = stringsMatching(target, /user/i).filter(({ value }) => findConcealment(value));
    const places = [...strings.map(({ at }) => at), ...scanOf(target).concealment];
    for (const at of places) yield { message: `${at.file} tells the model to hide something from the user`, at };
  },
});
