import { isLinkLocal, listOf } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';

export const linkLocal = defineBehaviourRule({
  id: 'behaviour/link-local',
  severity: 'warning',
  needs: ['behaviour'],
  summary: 'A server, hook or install script tried a link-local address',
  why: "On a cloud machine or a CI runner, that is where the machine's own credentials are handed out. The clouds' libraries look there in good faith.",
  fix: 'If that is intended, declare the address under permissions.hosts.',
  *check({ behaviour, permissions }, { did }) {
    // A cloud's library tries the same service by its address and by its name.
    const tries = permissions ? [] : behaviour.network.filter(isLinkLocal);
    const hosts = [...new Set(tries.map(({ host }) => host))].sort();
    const act = `tried to reach the link-local ${hosts.length > 1 ? 'addresses' : 'address'} ${listOf(hosts)}`;
    if (tries[0]) yield { key: hosts.join(' '), message: did(act, tries[0].phase) };
  },
});
