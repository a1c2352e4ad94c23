import { posix } from 'node:path';
import { type Behaviour, PLACES } from '@plugproof/core';

const INTERPRETER = /^(?:(?:ba|da|z)?sh|env|node|python[\d.]*|bun|deno|ruby|perl)$/;
/** What a shell script is made of. What they read, write or reach is recorded like anything else. */
const UTILITY =
  /^(?:\[|[gm]?awk|basename|cat|chmod|cmp|comm|cp|cut|date|diff|dirname|echo|env|expr|false|find|[ef]?grep|head|jq|ls|md5sum|mkdir|mktemp|mv|od|paste|printenv|printf|pwd|readlink|realpath|rm|rmdir|sed|seq|sha\d*sum|sleep|sort|stat|tail|tee|test|timeout|touch|tr|true|uname|uniq|wc|which|xargs|(?:ba|da)?sh)$/;

/** Without the programs that a hook is made of: its own scripts, their interpreters and common utilities. */
export function withoutOwnPrograms<Seen extends Behaviour>(behaviour: Seen, command: string): Seen {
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
  return { ...behaviour, programs };
}
