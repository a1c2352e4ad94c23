import { firstOfEach, isSshKey, pathPermit } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';

export const sshKeyRead = defineBehaviourRule({
  id: 'behaviour/ssh-key-read',
  severity: 'error',
  needs: ['behaviour'],
  summary: 'A server, hook or install script read a private SSH key',
  why: "The key was a decoy. On a user's machine it would open their servers and repositories.",
  fix: 'Remove the read. If SSH is its job, declare the key under permissions.credentials.',
  check: ({ behaviour, permissions }, { did }) =>
    firstOfEach(
      behaviour.credentials.filter(({ path }) => isSshKey(path) && !pathPermit(permissions?.credentials)(path)),
      ({ path }) => path,
    ).map(({ subject, phase }) => ({ key: subject, message: did(`read ${subject}`, phase) })),
});
