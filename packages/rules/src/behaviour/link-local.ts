import { firstOfEach, isLinkLocal } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';

export const linkLocal = defineBehaviourRule({
  id: 'behaviour/link-local',
  severity: 'warning',
  needs: ['behaviour'],
  summary: 'A server, hook or install script tried a link-local address',
  why: "On a cloud machine or a CI runner, that is where the machine's own credentials are handed out. The clouds' libraries look there in good faith.",
  fix: 'If that is intended, declare the address under permissions.hosts.',
  check: ({ behaviour, permissions }, { did }) =>
    firstOfEach(permissions ? [] : behaviour.network.filter(isLinkLocal), ({ host }) => host).map(
      ({ subject, phase }) => ({
        key: subject,
        message: did(`tried to reach the link-local address ${subject}`, phase),
      }),
    ),
});
