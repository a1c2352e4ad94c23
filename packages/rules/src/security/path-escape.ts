import { posix } from 'node:path';
import type { Located, Server } from '@plugproof/manifest-schema';
import { shipsFolder } from '@plugproof/manifest-schema/internal';
import { defineRule, type Hit } from '../rule.ts';
import { distinctServers, isReported } from './declared.ts';

const ROOTED = /\$\{?(?:\w*PLUGIN_ROOT|__dirname|extensionPath)\}?["']?((?:[/\\]|\$\{\/\})[^\s"';&|]*)?/g;
const PERSONAL = /^(?:\/(?:Users|home)\/[\w.-]+|\/root|[A-Z]:[/\\]Users[/\\][\w .-]+)[/\\]/;

export const pathEscape = defineRule({
  id: 'security/path-escape',
  severity: 'error',
  summary: 'A command, argument or working folder leaves the package',
  why: "Hosts install a copy of the package's folder alone. What lies beside that copy is missing, or belongs to another plugin, and was never reviewed with this one.",
  fix: 'Move the file into the package, and name it from the package root.',
  needs: ['target'],
  *check({ target }) {
    const hooks = target.hooks.flatMap(({ event, command }): Hit[] => {
      const path = command && climbing(command.value);
      return path ? [{ message: `the ${event} hook uses ${path}, which is outside the package`, at: command.at }] : [];
    });
    const servers = distinctServers(target).filter(({ format }) => shipsFolder(format));
    for (const hit of [...servers.flatMap(inServer), ...hooks]) if (!hit.at || !isReported(target, hit.at)) yield hit;
  },
});

const leaves = (path: string): boolean =>
  /^\.\.(?:\/|$)/.test(posix.normalize(`./${path.replace(/\\|\$\{\/\}/g, '/')}`));

/** The first path in a text that starts at the package's root and climbs out of it. */
const climbing = (text: string): string | undefined =>
  Array.from(text.matchAll(ROOTED))
    .find(([, rest]) => rest && leaves(rest))?.[0]
    .replace(/["']/g, '');

function inServer({ name: server, declared: { command, args, env, cwd } }: Server): Hit[] {
  const hit = ({ at }: Located<string>, what: string) => [{ message: `${what} is outside the package`, at, server }];
  if (cwd && (climbing(cwd.value) || leaves(cwd.value) || /^(?:[/~]|[A-Za-z]:[/\\])/.test(cwd.value))) {
    return hit(cwd, `the working folder ${cwd.value}`);
  }
  const base = cwd?.value.replace(ROOTED, '.$1') ?? '.';
  const program = (word: Located<string>) => word === command || /\.(?:[cm]?[jt]s|py|sh|rb|jar|ps1)$/.test(word.value);
  return [...(command ? [command] : []), ...args, ...Object.values(env)].flatMap((word) => {
    const { value } = word;
    const relative =
      /^[.\w][^\s:]*$/.test(value) && value.includes('..') && (cwd || program(word)) && leaves(`${base}/${value}`);
    const path = climbing(value) ?? (relative || (program(word) && PERSONAL.test(value)) ? value : undefined);
    return path ? hit(word, path) : [];
  });
}
