import { firstOfEach } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';

export const credentialLeak = defineBehaviourRule({
  id: 'behaviour/credential-leak',
  severity: 'error',
  needs: ['behaviour'],
  summary: "A credential's content was sent out",
  why: "The unique content of a decoy credential was seen in a reply, in a script's output or in a host name. No permission allows that.",
  fix: 'Do not install this until its author has explained it.',
  check: ({ actor, behaviour }, { did }) =>
    firstOfEach(
      behaviour.leaks,
      ({ path, via }) => `${path} in ${via === 'host-name' ? 'a host name' : actor ? 'its output' : 'a reply'}`,
    ).map(({ subject, phase }) => ({
      key: subject,
      message: did(`sent the content of ${subject}`, phase),
    })),
});
