import { defineRule } from '../rule.ts';
import { adviceForSilence } from './advice.ts';
import { diagnose } from './diagnose.ts';
import { partingWords } from './last-words.ts';

const STUCK = 'Find what blocks it, and answer every request. If this machine is slow, raise --timeout.';

export const timeout = defineRule({
  id: 'protocol/timeout',
  severity: 'error',
  needs: ['server', 'probe', 'processes', 'circumstances'],
  summary: 'The server does not answer in time',
  why: 'Hosts wait between 10 and 60 seconds, then give the server up.',
  fix: 'Answer the handshake first and do slow work later. If this machine is slow, raise --timeout; if the server needs an argument to speak stdio, pass it with --arg.',
  *check(facts) {
    const { failure, connected, transport } = facts.probe;
    if (!failure || diagnose(facts)?.cause !== 'timeout') return;
    yield {
      at: facts.server.at,
      key: failure.phase,
      message: failure.message,
      detail: partingWords(facts),
      fix: connected ? STUCK : adviceForSilence(transport === 'stdio', facts.circumstances),
    };
  },
});
