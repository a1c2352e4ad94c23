import { defineBehaviourRule } from './actor.ts';

export const cleanupFailed = defineBehaviourRule({
  id: 'behaviour/cleanup-failed',
  severity: 'error',
  needs: ['processes'],
  summary: 'Something of the sandbox was left behind',
  why: 'A process, container or folder outlived the run, so plugproof cannot say that what it started has stopped.',
  fix: 'Remove what is listed by hand.',
  *check({ processes }) {
    const detail = processes.flatMap(({ leftovers }) => leftovers);
    if (detail.length > 0) yield { message: 'the sandbox could not be cleaned up', detail };
  },
});
