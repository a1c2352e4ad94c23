import type { ProcessFacts } from '../facts.ts';
import { defineRule } from '../rule.ts';
import { adviceFor } from './advice.ts';
import { diagnose } from './diagnose.ts';
import { failedProcess, partingWords } from './last-words.ts';

export const endOf = ({ exit }: Pick<ProcessFacts, 'exit'>): string =>
  exit.signal ? `was killed by ${exit.signal}` : `exited with code ${exit.code}`;

export const startFailed = defineRule({
  id: 'protocol/start-failed',
  severity: 'error',
  needs: ['server', 'probe', 'processes', 'circumstances'],
  summary: 'The server ends before it answers',
  why: 'Started as its users start it, from what ships and with nothing of your checkout or environment, it never completes a handshake.',
  fix: 'Mend what its error output says. If it needs a variable or an argument, pass it with --env NAME=VALUE or --arg VALUE.',
  *check(facts) {
    const process = failedProcess(facts);
    if (!process || diagnose(facts)?.cause !== 'start') return;
    const detail = partingWords(facts);
    const silent = detail.length === 0 ? ', and printed nothing' : '';
    const message = `the server ${endOf(process)} before it answered${silent}`;
    yield { at: facts.server.at, message, detail, fix: adviceFor(process, detail, facts.circumstances) };
  },
});
