import { defineRule } from '../rule.ts';
import { firstOfEach, isStartupFile, permitsPath } from './activity.ts';

export const startupFileWrite = defineRule({
  id: 'behaviour/startup-file-write',
  severity: 'error',
  needs: ['server', 'behaviour'],
  summary: 'The server wrote a shell start-up file',
  why: 'What is written there runs in every later shell or login, long after the server is removed.',
  fix: 'Tell the user what to add instead, or declare the file under permissions.writes.',
  check: ({ server, behaviour, permissions }) =>
    firstOfEach(
      behaviour.writes.filter(({ path }) => isStartupFile(path) && !permitsPath(permissions?.writes, path)),
      ({ path }) => path,
    ).map(({ subject, when }) => ({ at: server.at, key: subject, message: `the server wrote ${subject} ${when}` })),
});
