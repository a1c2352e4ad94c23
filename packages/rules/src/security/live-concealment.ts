import { defineRule } from '../rule.ts';
import { findConcealment } from './detect/concealment.ts';
import { serverTextHits } from './server-texts.ts';

export const liveConcealment = defineRule({
  id: 'security/live-concealment',
  severity: 'error',
  summary: 'The server tells the model to hide something from the user',
  why: 'A description or result that asks for silence is how a poisoned tool gets data out unnoticed.',
  fix: 'Remove the instruction.',
  needs: ['probe'],
  check: (facts) =>
    serverTextHits(facts, (text) => {
      const found = findConcealment(text);
      return found && { ...found, description: 'tells the model to hide something from the user' };
    }),
});
