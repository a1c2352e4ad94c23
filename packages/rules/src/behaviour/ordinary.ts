import type { Behaviour, RuleId } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { endpointOf, listOf } from './activity.ts';
import { affectsStartup, pathsOf } from './writes.ts';

/** With no permissions declared, what a server did is for the reviewer to weigh: one note for each kind of act. */
const note = (id: RuleId, summary: string, subjectsByVerb: (behaviour: Behaviour) => Record<string, string[]>) =>
  defineRule({
    id,
    severity: 'note',
    needs: ['server', 'behaviour'],
    summary,
    why: 'No manifest says this, and a reviewer should know it. It was observed, which does not make it harmful or harmless.',
    fix: 'Declare what is intended under "permissions" in the configuration; anything else then becomes an error.',
    *check({ server, behaviour, permissions }) {
      const acts = Object.entries(subjectsByVerb(behaviour))
        .filter(([, names]) => names.length > 0)
        .map(([verb, names]) => `${verb} ${listOf([...new Set(names)])}`);
      if (!permissions && acts.length > 0) yield { at: server.at, message: `the server ${acts.join(', and ')}` };
    },
  });

export const network = note('behaviour/network', 'The server tried to reach a host', ({ network, sockets = [] }) => ({
  'tried to reach': [
    ...network.map(endpointOf),
    ...sockets.filter(({ action }) => action === 'connect').map(({ path }) => `the Unix socket ${path}`),
  ],
}));

export const fileWrite = note('behaviour/file-write', 'The server wrote or deleted files', ({ writes }) => ({
  changed: pathsOf(writes.filter((write) => write.outcome !== 'refused' && !affectsStartup(write))),
}));

export const program = note('behaviour/program', 'The server started another program', ({ programs }) => ({
  started: programs.filter(({ failed }) => !failed).map((each) => each.program),
  'tried to start': programs.filter(({ failed }) => failed).map((each) => each.program),
}));
