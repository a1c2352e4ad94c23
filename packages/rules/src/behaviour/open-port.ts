import { listOf } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';

export const openPort = defineBehaviourRule({
  id: 'behaviour/open-port',
  severity: 'warning',
  needs: ['behaviour'],
  summary: 'A stdio server or a hook listens on every network interface',
  why: "Its users expect it to talk to their host alone. Anyone on their network can reach that port, and through it whatever the program does with the user's rights.",
  fix: 'Listen on 127.0.0.1.',
  *check({ behaviour: { listening = [] }, actor, probe, circumstances }, { name }) {
    if (!actor && !(probe?.connected && probe.transport === 'stdio')) return;
    // A container is reached only through the ports that its user publishes.
    if (circumstances?.image) return;
    const ports = listening
      .filter(({ address }) => address === '0.0.0.0' || address === '::')
      .map(({ port, protocol }) =>
        port ? `${protocol.toUpperCase()} port ${port}` : 'a TCP port that the system chose',
      );
    if (ports.length > 0) yield { message: `${name} listens on every interface, on ${listOf([...new Set(ports)])}` };
  },
});
