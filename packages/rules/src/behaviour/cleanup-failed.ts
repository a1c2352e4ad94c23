import { defineRule } from '../rule.ts';

export const cleanupFailed = defineRule({
  id: 'behaviour/cleanup-failed',
  severity: 'error',
  needs: ['server', 'processes'],
  summary: 'Something of the sandbox was left behind',
  why: 'A process, container or folder outlived the run, so plugproof cannot say that the server has stopped.',
  fix: 'Remove what is listed by hand.',
  *check({ server, processes }) {
    const detail = processes.flatMap(({ leftovers }) => leftovers);
    if (detail.length > 0) yield { at: server.at, message: 'the sandbox could not be cleaned up', detail };
  },
});
