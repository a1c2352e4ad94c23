import { defineRule } from '../rule.ts';

export const ignoresSigterm = defineRule({
  id: 'behaviour/ignores-sigterm',
  severity: 'warning',
  needs: ['server', 'probe', 'processes'],
  summary: 'The server had to be killed',
  why: 'It outlived both the end of its input and SIGTERM. Hosts that go no further leave it running.',
  fix: 'Exit in the SIGTERM handler, or remove the handler.',
  *check({ server, probe, processes, behaviour }) {
    // A server that is sending its last telemetry is held up by the sandbox's missing network, not by its handler.
    const heldUp = behaviour?.network.some(({ phase, allowed }) => phase === 'shutdown' && !allowed);
    // One that is still at work on a call that we gave up on may not get to its handler.
    const isBusy = probe.calls.some(({ code }) => code === 'timed-out');
    if (!probe.failure && !heldUp && !isBusy && processes.some(({ endedBy }) => endedBy === 'kill')) {
      yield { at: server.at, message: 'the server ignored SIGTERM and had to be killed' };
    }
  },
});
