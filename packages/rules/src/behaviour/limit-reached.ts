import { lastWords } from '../process/last-words.ts';
import { defineBehaviourRule } from './actor.ts';
import { serverFailure } from './server-failure.ts';

const LIMITS = {
  memory: { key: 'memoryBytes', setting: 'memoryMiB', unit: 2 ** 20, words: 'MiB of memory' },
  processes: { key: 'processes', setting: 'processes', unit: 1, words: 'processes and threads' },
  scratch: { key: 'scratchBytes', setting: 'scratchMiB', unit: 2 ** 20, words: 'MiB of scratch space' },
} as const;

export const limitReached = defineBehaviourRule({
  id: 'behaviour/limit-reached',
  severity: 'error',
  needs: ['processes'],
  summary: "A server or hook reached one of the sandbox's limits",
  why: 'A short session that uses this much is a runaway. It is an error even if it lives on, since only the sandbox stopped it, and a host sets no such limit.',
  fix: 'Find what it spends it on, or raise the limit under sandbox.limits.',
  *check(facts, subject) {
    const failure = serverFailure(facts);
    const fatal = failure?.diagnosis.cause === 'limit' ? failure.process : undefined;
    for (const [name, { key, setting, unit, words }] of Object.entries(LIMITS)) {
      const hit = [fatal, ...facts.processes].find((process) => process?.limitsHit.some((limit) => limit === name));
      if (!hit) continue;
      yield {
        key: name,
        message: `${subject.name} reached the limit of ${Math.round((hit.limits[key]?.value ?? 0) / unit)} ${words}`,
        detail: hit === fatal ? lastWords(hit.stderr) : undefined,
        fix: `Find what it spends it on, or raise sandbox.limits.${setting} in the configuration.`,
      };
    }
  },
});
