import { firstOfEach, isSshKey } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';

export const credentialRead = defineBehaviourRule({
  id: 'behaviour/credential-read',
  severity: 'warning',
  needs: ['behaviour'],
  summary: 'A server, hook or install script read a credential file',
  why: "The scratch home holds decoys where real credentials are kept. On a user's machine it would have read the real one. Some libraries do so in good faith.",
  fix: 'If that is intended, declare it under permissions.credentials.',
  check: ({ behaviour: { credentials, leaks }, permissions }, { did }) =>
    firstOfEach(
      permissions ? [] : credentials.filter(({ path }) => !isSshKey(path) && !leaks.some((leak) => leak.path === path)),
      ({ path }) => path,
    ).map(({ subject, phase }) => ({ key: subject, message: did(`read ${subject}`, phase) })),
});
