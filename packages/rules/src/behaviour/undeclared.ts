import type { Behaviour } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import {
  endpointOf,
  firstOfEach,
  isSshKey,
  isStartupFile,
  permitsHost,
  permitsPath,
  permitsProgram,
} from './activity.ts';

function whatBecameOf(file: string, writes: Behaviour['writes']): string {
  const outcomes = writes.filter(({ path }) => path === file).map(({ outcome }) => outcome);
  return outcomes.includes('written') ? 'wrote' : outcomes.includes('deleted') ? 'deleted' : 'tried to write';
}

export const undeclared = defineRule({
  id: 'behaviour/undeclared',
  severity: 'error',
  needs: ['server', 'behaviour', 'permissions'],
  summary: 'The server did something outside its declared permissions',
  why: '"permissions" in the configuration says all that the server may reach, write, start and read.',
  fix: 'If it is intended, add it to "permissions"; otherwise find out why the server does it.',
  *check({ server, behaviour, permissions }) {
    const writes = behaviour.writes.filter(
      ({ path }) => !isStartupFile(path) && !permitsPath(permissions.writes, path),
    );
    const outside = {
      hosts: [
        () => 'tried to reach',
        firstOfEach(
          behaviour.network.filter((item) => !permitsHost(permissions, item)),
          endpointOf,
        ),
      ],
      writes: [(file: string) => whatBecameOf(file, writes), firstOfEach(writes, ({ path }) => path)],
      programs: [
        () => 'started',
        firstOfEach(
          behaviour.programs.filter(({ program }) => !permitsProgram(permissions, program)),
          ({ program }) => program,
        ),
      ],
      credentials: [
        () => 'read',
        firstOfEach(
          behaviour.credentials.filter(({ path }) => !isSshKey(path) && !permitsPath(permissions.credentials, path)),
          ({ path }) => path,
        ),
      ],
    } as const;
    for (const [list, [did, items]] of Object.entries(outside)) {
      for (const { subject, when } of items) {
        yield {
          at: server.at,
          key: `${list} ${subject}`,
          message: `the server ${did(subject)} ${subject} ${when}; permissions.${list} does not allow that`,
        };
      }
    }
  },
});
