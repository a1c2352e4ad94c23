// One sandbox records all the hooks of a session. This separates what each did from the others' work, and from ours.
import { posix } from 'node:path';
import { PLACES } from '@plugproof/core';
import type { ProcessBehaviour } from '@plugproof/core/internal';
import { STREAM_FILE } from './driver.ts';

const isStream = (path: string) => posix.basename(path) === STREAM_FILE && !/^[~<]/.test(path);

/** The events of one phase, under another name. `program` is the hook's shell or program, which we started. */
export function inPhase(all: ProcessBehaviour, phase: string, name: string, program: string): ProcessBehaviour {
  const own = <T extends { readonly phase: string }>(events: readonly T[] = []) =>
    events.filter((event) => event.phase === phase).map((event) => ({ ...event, phase: name }));
  const programs = own(all.programs);
  // It is not always the first, since an earlier hook's worker may start one too.
  const ours = programs.findIndex((each) => posix.basename(each.program) === posix.basename(program));
  return {
    ...all,
    network: own(all.network),
    requests: all.requests && own(all.requests),
    unread: own(all.unread),
    signals: own(all.signals),
    sockets: own(all.sockets),
    listening: own(all.listening),
    writes: own(all.writes).filter(({ path }) => !isStream(path)),
    programs: programs.filter((_, index) => index !== ours),
    credentials: own(all.credentials),
    leaks: own(all.leaks),
  };
}

/** The file in which the host lets a hook set variables. */
export const ENV_FILE = `${PLACES.data}/session-env.sh`;
