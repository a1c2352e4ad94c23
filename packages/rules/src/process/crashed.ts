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
    const own = failure && !failure.inCall ? [failure] : [];
    const fatal = [...own, ...endings.filter(({ inCall }) => inCall === 'fatal')];
    const tolerated = endings.filter((ending) => ending.inCall === 'tolerated' && !isMeant(facts, ending));
    for (const [severity, group] of [
      ['error', fatal],
      ['warning', tolerated],
    ] as const) {
      // One unguarded line often serves many tools.
      const [first, ...more] = group.flatMap((ending) => describe(facts, ending, severity === 'warning') ?? []);
      const others = more.length > 0 ? [`Also ${someOf(more.map(({ key }) => during(key)))}`] : [];
      if (first)
        yield {
          ...first,
          at: facts.server.at,
          severity,
          detail: others.length > 0 ? [...(first.detail ?? []), ...others] : first.detail,
        };
    }
  },
});

/** A tool that is there to stop the server has done its job. */
const isMeant = (facts: RunFacts, { phase, connection }: Failure): boolean =>
  facts.processes[connection]?.exit.code === 0 &&
  isStatedChange(facts, phase, /\b(?:shut ?down|exit|quit|stop|restart)/i);

function describe(all: RunFacts, failure: Failure, isTolerated: boolean) {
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
    message: isTolerated ? `${message}, on made-up arguments` : message,
    detail: process && lastWords(process.stderr),
  };
}
