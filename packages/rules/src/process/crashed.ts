import type { Failure } from '@plugproof/runtime-probe';
import { isStatedChange } from '../behaviour/stated-job.ts';
import { someOf } from '../compatibility/words.ts';
import { defineRule } from '../rule.ts';
import { diagnose } from './diagnose.ts';
import type { RunFacts } from './lacks.ts';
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
  why: 'A host loses every tool of the server until the user restarts it. In a tool that is neither read-only nor named by --call it is a warning, since the arguments were made up.',
  fix: 'Catch the error and answer the request with it.',
  *check(facts) {
    const { failure, endings = [] } = facts.probe;
    const all = [...(failure && !failure.inCall ? [failure] : []), ...endings.filter((each) => !isMeant(facts, each))];
    // One unguarded line often serves many tools. The calls that must work come first, and so give the severity.
    const [first, ...more] = all.flatMap((ending) => describe(facts, ending) ?? []);
    const others = more.length > 0 && [...(first?.detail ?? []), `Also ${someOf(more.map(({ key }) => during(key)))}`];
    if (first) yield { ...first, at: facts.server.at, detail: others || first.detail };
  },
});

/** A tool that is there to stop the server has done its job. */
const isMeant = (facts: RunFacts, { phase, connection, inCall }: Failure): boolean =>
  inCall === 'tolerated' &&
  facts.processes[connection]?.exit.code === 0 &&
  isStatedChange(facts, phase, /\b(?:shut ?down|exit|quit|stop|restart)/i);

function describe(all: RunFacts, failure: Failure) {
  const isTolerated = failure.inCall === 'tolerated';
  const facts = { ...all, probe: { ...all.probe, failure } };
  const cause = diagnose(facts)?.cause;
  // The other causes have rules of their own, which look only at what failed the probe.
  const hasOwnRule = cause !== 'crash' && cause !== 'unreachable';
  if (hasOwnRule && !(isTolerated && cause === 'read-only')) return undefined;
  const process = failedProcess(facts);
  const message = process
    ? `the server ${endOf(process)} ${during(failure.phase)}`
    : `${failure.message} (${during(failure.phase)})`;
  return {
    key: failure.phase,
    severity: isTolerated ? ('warning' as const) : undefined,
    message: isTolerated ? `${message}, on made-up arguments` : message,
    detail: process && lastWords(process.stderr),
  };
}
