import { defineRule } from '../rule.ts';
import { diagnose } from './diagnose.ts';
import { failedProcess, lastWords } from './last-words.ts';
import { endOf } from './start-failed.ts';

export const during = (phase: string): string => {
  const [, kind, name] = /^(tool|resource|prompt):(.*)$/s.exec(phase) ?? [];
  return kind ? `in the ${kind} ${name}` : `during ${phase}`;
};

export const crashed = defineRule({
  id: 'protocol/crashed',
  severity: 'error',
  needs: ['server', 'probe', 'processes', 'circumstances'],
  summary: 'The server ends, or drops the connection, in the middle of a session',
  why: 'A host loses every tool of the server until the user restarts it.',
  fix: 'Catch the error and answer the request with it.',
  *check(facts) {
    const { failure } = facts.probe;
    const cause = diagnose(facts)?.cause;
    if (!failure || (cause !== 'crash' && cause !== 'unreachable')) return;
    const process = failedProcess(facts);
    const message = process
      ? `the server ${endOf(process)} ${during(failure.phase)}`
      : `${failure.message} (${during(failure.phase)})`;
    yield { at: facts.server.at, key: failure.phase, message, detail: process && lastWords(process.stderr) };
  },
});
