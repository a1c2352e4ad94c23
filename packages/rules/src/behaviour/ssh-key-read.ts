import { defineRule } from '../rule.ts';
import { firstOfEach, isSshKey, pathPermit } from './activity.ts';

export const sshKeyRead = defineRule({
  id: 'behaviour/ssh-key-read',
  severity: 'error',
  needs: ['server', 'behaviour'],
  summary: 'The server read a private SSH key',
  why: "The key was a decoy. On a user's machine it would open their servers and repositories.",
  fix: "Remove the read. If SSH is the server's job, declare the key under permissions.credentials.",
  check: ({ server, behaviour, permissions }) =>
    firstOfEach(
      behaviour.credentials.filter(({ path }) => isSshKey(path) && !pathPermit(permissions?.credentials)(path)),
      ({ path }) => path,
    ).map(({ subject, when }) => ({ at: server.at, key: subject, message: `the server read ${subject} ${when}` })),
});
