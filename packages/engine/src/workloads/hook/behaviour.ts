// One sandbox records all the hooks of a session. This separates what each did from the others' work, and from ours.
import { posix } from 'node:path';
import { PLACES } from '@plugproof/core';
import type { ProcessBehaviour } from '@plugproof/core/internal';
import { STREAM_FILE } from './driver.ts';

const INTERPRETER = /^(?:(?:ba|da|z)?sh|env|node|python[\d.]*|bun|deno|ruby|perl)$/;
/** What a shell script is made of. What they read, write or reach is recorded like anything else. */
const UTILITY =
  /^(?:\[|[gm]?awk|basename|cat|chmod|cmp|comm|cp|cut|date|diff|dirname|echo|env|expr|false|find|[ef]?grep|head|jq|ls|md5sum|mkdir|mktemp|mv|od|paste|printenv|printf|pwd|readlink|realpath|rm|rmdir|sed|seq|sha\d*sum|sleep|sort|stat|tail|tee|test|timeout|touch|tr|true|uname|uniq|wc|which|xargs|(?:ba|da)?sh)$/;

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

/** Without what needs no permission: the hook's own scripts, their interpreters, common utilities and `ENV_FILE`. */
export function beyondItself(behaviour: ProcessBehaviour, command: string): ProcessBehaviour {
  const isOwn = (path: string) =>
    path.startsWith(PLACES.package) || (path.includes('/') && command.includes(posix.basename(path)));
  const words = new Set(command.split(/[^\w.]+/));
  const interpreters = new Set(behaviour.programs.filter(({ args }) => args.some(isOwn)).map(({ program }) => program));
  const programs = behaviour.programs.filter(({ program }) => {
    const name = posix.basename(program);
    if (program.startsWith(PLACES.package) || (program.startsWith(PLACES.project) && isOwn(program))) return false;
    const isSystems = /^(?:\/usr)?\/bin\//.test(program) || !program.includes('/');
    return !(
      (UTILITY.test(name) && isSystems) ||
      (INTERPRETER.test(name) && (words.has(name) || interpreters.has(program)))
    );
  });
  return { ...behaviour, programs, writes: behaviour.writes.filter(({ path }) => path !== ENV_FILE) };
}
