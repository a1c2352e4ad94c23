import type { Behaviour, RuleId } from '@plugproof/core';
import type { Facts } from '../facts.ts';
import { endpointOf, isLinkLocal, listOf } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';
import { isStatedChange } from './stated-job.ts';
import { hasOwnRule, pathsOf } from './writes.ts';

/** With no permissions declared, what it did is for the reviewer to weigh: one note for each kind of act. */
const note = (
  id: RuleId,
  summary: string,
  subjectsByVerb: (behaviour: Behaviour, facts: Partial<Facts>) => Record<string, string[]>,
) =>
  defineBehaviourRule({
    id,
    severity: 'note',
    needs: ['behaviour'],
    summary,
    why: 'No manifest says this, and a reviewer should know it. It was observed, which does not make it harmful or harmless.',
    fix: 'Declare what is intended under "permissions" in the configuration; anything else then becomes an error.',
    *check(facts, { name }) {
      const { behaviour, permissions } = facts;
      const acts = Object.entries(subjectsByVerb(behaviour, facts))
        .filter(([, names]) => names.length > 0)
        .map(([verb, names]) => `${verb} ${listOf([...new Set(names)])}`);
      if (!permissions && acts.length > 0) yield { message: `${name} ${acts.join(', and ')}` };
    },
  });

export const network = note(
  'behaviour/network',
  'A server, hook or install script tried to reach a host',
  ({ network, sockets = [] }) => ({
    'tried to reach': [
      ...network.filter((each) => !isLinkLocal(each)).map(endpointOf),
      ...sockets.filter(({ action }) => action === 'connect').map(({ path }) => `the Unix socket ${path}`),
    ],
  }),
);

const STORES = /\b(?:add|append|creat|delet|edit|mov|remov|sav|stor|updat|writ)/i;

export const fileWrite = note(
  'behaviour/file-write',
  'A server, hook or install script wrote or deleted files',
  ({ writes }, facts) => ({
    changed: pathsOf(
      writes.filter(
        (write) => write.outcome !== 'refused' && !hasOwnRule(write) && !isStatedChange(facts, write.phase, STORES),
      ),
    ),
  }),
);

export const program = note(
  'behaviour/program',
  'A server, hook or install script started another program',
  ({ programs }) => ({
    started: programs.filter(({ failed }) => !failed).map((each) => each.program),
    'tried to start': programs.filter(({ failed }) => failed).map((each) => each.program),
  }),
);
