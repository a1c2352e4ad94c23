import { defineRule } from '../rule.ts';

/** The shortest wait that a host is known to allow. */
const SHORTEST_WAIT_MS = 10_000;

export const slowStart = defineRule({
  id: 'protocol/slow-start',
  severity: 'warning',
  needs: ['server', 'probe'],
  summary: 'The server takes so long to start that some hosts give up',
  why: 'Hosts wait 10, 30 or 60 seconds for the first reply. The time here is boot time alone; a first launch through npx adds the install. It is never an error, since it depends on the machine.',
  fix: 'Answer the handshake first, and load heavy modules or data when a tool needs them.',
  *check({ server, probe: { startupMs = 0 }, circumstances }) {
    const limit = server.startupTimeoutMs ?? SHORTEST_WAIT_MS;
    if (startupMs < limit * 0.8) return;
    const whose = server.startupTimeoutMs ? 'its entry allows' : 'some hosts allow';
    const isDoubtful = circumstances?.busy && !server.startupTimeoutMs;
    yield {
      at: server.at,
      severity: isDoubtful ? 'note' : undefined,
      message: `the first reply took ${Math.round(startupMs / 1000)} s${isDoubtful ? ' on a busy machine' : ''}, not counting the install; ${whose} ${limit / 1000} s`,
    };
  },
});
