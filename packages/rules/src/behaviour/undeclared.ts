import { hasArgumentMarker } from '@plugproof/core/internal';
import { endpointOf, firstOfEach, isSshKey, pathPermit, permitsHost, permitsProgram } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';
import { isOrdinaryRead } from './decoys.ts';
import { exactRecords, exactWrites, folded, hasOwnRule, verbsByPath, type Write, wasAskedFor } from './writes.ts';

export const undeclared = defineBehaviourRule({
  id: 'behaviour/undeclared',
  severity: 'error',
  needs: ['behaviour', 'permissions'],
  summary: 'A server, hook or install script did something outside its declared permissions',
  why: '"permissions" in the configuration says all that a server, its hooks and its install scripts may reach, write, start and read.',
  fix: 'If it is intended, add it to "permissions"; otherwise find out why it happens.',
  *check(facts, { did }) {
    const { behaviour, permissions } = facts;
    const [mayWrite, mayRead] = [pathPermit(permissions.writes), pathPermit(permissions.credentials)];
    const hosts = behaviour.network.filter((item) => !permitsHost(permissions, item));
    const writes = folded(
      facts,
      exactWrites(facts).filter((write) => !hasOwnRule(write) && !wasAskedFor(write) && !mayWrite(write.path)),
    );
    // To use a Unix socket is to write to its path.
    const uses = exactRecords(facts)
      .flatMap(({ sockets = [] }) => sockets)
      .filter(({ path }) => !mayWrite(path));
    const sockets = folded(
      facts,
      uses.map(({ path, phase }): Write => ({ path, outcome: 'written', phase })),
    );
    const programs = behaviour.programs.filter(
      ({ program }) => !permitsProgram(permissions, program) && !hasArgumentMarker(program),
    );
    const credentials = behaviour.credentials.filter(
      ({ path }) => !isSshKey(path) && !mayRead(path) && !isOrdinaryRead(path, behaviour),
    );

    const verbs = new Map([
      ...verbsByPath(writes),
      ...sockets.map(({ path }) => [path, 'tried to use the Unix socket'] as const),
    ]);
    const started = new Set(programs.filter(({ failed }) => !failed).map(({ program }) => program));
    const outside = {
      hosts: [() => 'tried to reach', firstOfEach(hosts, endpointOf)],
      writes: [(path: string) => verbs.get(path), firstOfEach([...sockets, ...writes], ({ path }) => path)],
      programs: [
        (name: string) => (started.has(name) ? 'started' : 'tried to start'),
        firstOfEach(programs, ({ program }) => program),
      ],
      credentials: [() => 'read', firstOfEach(credentials, ({ path }) => path)],
    } as const;
    for (const [list, [verb, items]] of Object.entries(outside)) {
      for (const { subject, phase } of items) {
        yield {
          key: `${list} ${subject}`,
          message: `${did(`${verb(subject)} ${subject}`, phase)}; permissions.${list} does not allow that`,
        };
      }
    }
  },
});
