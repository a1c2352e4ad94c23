import { firstOfEach, isSshKey, listOf, pathPermit } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';
import { isOrdinaryRead, leaksOf } from './decoys.ts';

export const credentialRead = defineBehaviourRule({
  id: 'behaviour/credential-read',
  severity: 'warning',
  needs: ['behaviour'],
  summary: 'A server, hook or install script read a credential file',
  why: "The scratch folders hold decoys where real credentials, cookies and shell history are kept. On a user's machine it would have read the real one. Some libraries do so in good faith. Reading the project's .env or a host's settings is a note.",
  fix: 'If that is intended, declare it under permissions.credentials.',
  *check({ behaviour, permissions }, { name, did }) {
    const [leaked, isPermitted] = [leaksOf(behaviour).map(({ path }) => path), pathPermit(permissions?.credentials)];
    const reads = firstOfEach(
      behaviour.credentials.filter(({ path }) => !isSshKey(path) && !isPermitted(path)),
      ({ path }) => path,
    );
    const ordinary = reads.map(({ subject }) => subject).filter((path) => isOrdinaryRead(path, behaviour));
    if (ordinary.length > 0) yield { severity: 'note', key: '', message: `${name} read ${listOf(ordinary)}` };
    for (const { subject, phase } of permissions ? [] : reads) {
      if (!ordinary.includes(subject) && !leaked.includes(subject))
        yield { key: subject, message: did(`read ${subject}`, phase) };
    }
  },
});
