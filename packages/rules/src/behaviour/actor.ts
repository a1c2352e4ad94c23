import type { Facts } from '../facts.ts';
import { defineRule, type Hit, type Rule } from '../rule.ts';

/** The server, hook or install script whose behaviour is judged, in the words of a finding. */
export interface Subject {
  readonly name: string;
  /** What it did, with the phase for a server. A hook's or script's name says when it runs. */
  did(act: string, phase: string): string;
}

interface BehaviourRule<Need extends keyof Facts> extends Omit<Rule<Need>, 'check'> {
  check(facts: Pick<Facts, Need> & Partial<Facts>, subject: Subject): Iterable<Omit<Hit, 'at'>>;
}

/** Only the time is known: a timer, or work that an earlier call began, may act while a tool is being called. */
const during = (phase: string): string =>
  `during ${phase.replace(/^tool:/, 'a call to ').replace(/^(resource|prompt):/, 'a request for the $1 ')}`;

/** A rule about what a process did. It speaks of `actor` if that is given, and otherwise of `server`. */
export const defineBehaviourRule = <Need extends keyof Facts>(rule: BehaviourRule<Need>): Rule =>
  defineRule<Need>({
    ...rule,
    *check(facts) {
      const { actor, server } = facts as Partial<Facts>;
      if (!actor && !server) return;
      const name = actor?.name ?? 'the server';
      const did = (act: string, phase: string) => (actor ? `${name} ${act}` : `${name} ${act} ${during(phase)}`);
      for (const hit of rule.check(facts, { name, did }))
        yield actor ? { ...hit, at: actor.at, key: `${actor.key} ${hit.key ?? ''}` } : { ...hit, at: server?.at };
    },
  });
