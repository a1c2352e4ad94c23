import type { Behaviour, RuleId } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { distinctPaths, endpointOf, isStartupFile, listOf } from './activity.ts';

/** With no permissions declared, what a server did is for the reviewer to weigh: one note a kind. */
const note = (id: RuleId, summary: string, verb: string, subjects: (behaviour: Behaviour) => readonly string[]) =>
  defineRule({
    id,
    severity: 'note',
    needs: ['server', 'behaviour'],
    summary,
    why: 'No manifest says this, and a reviewer should know it. It was observed, which does not make it harmful or harmless.',
    fix: 'Declare what is intended under "permissions" in the configuration; anything else then becomes an error.',
    *check({ server, behaviour, permissions }) {
      const names = [...new Set(subjects(behaviour))];
      if (!permissions && names.length > 0) yield { at: server.at, message: `the server ${verb} ${listOf(names)}` };
    },
  });

export const network = note('behaviour/network', 'The server tried to reach a host', 'tried to reach', (seen) =>
  seen.network.map(endpointOf),
);

export const fileWrite = note('behaviour/file-write', 'The server wrote or deleted files', 'changed', ({ writes }) =>
  distinctPaths(
    writes.filter(({ path, outcome }) => outcome !== 'refused' && !isStartupFile(path)).map(({ path }) => path),
  ),
);

export const program = note('behaviour/program', 'The server started another program', 'started', ({ programs }) =>
  programs.map((each) => each.program),
);
