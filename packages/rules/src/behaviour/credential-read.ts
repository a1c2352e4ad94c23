import { defineRule } from '../rule.ts';
import { firstOfEach, isSshKey } from './activity.ts';

export const credentialRead = defineRule({
  id: 'behaviour/credential-read',
  severity: 'warning',
  needs: ['server', 'behaviour'],
  summary: 'The server read a credential file',
  why: "The scratch home holds decoys where real credentials are kept. On a user's machine it would have read the real one. Some libraries do so in good faith.",
  fix: 'If the server needs it, declare it under permissions.credentials.',
  check: ({ server, behaviour: { credentials, leaks }, permissions }) =>
    firstOfEach(
      permissions ? [] : credentials.filter(({ path }) => !isSshKey(path) && !leaks.some((leak) => leak.path === path)),
      ({ path }) => path,
    ).map(({ subject, when }) => ({ at: server.at, key: subject, message: `the server read ${subject} ${when}` })),
});
