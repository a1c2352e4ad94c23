import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orUndefined } from '../errors.ts';
import type { Machine } from './machine.ts';

/** Not `etc`, where npm and pip keep the tokens of a whole installation. */
const PARTS = ['bin', 'lib', 'lib64', 'libexec', 'ssl', 'conf', 'pyvenv.cfg', 'Python', 'Resources'];
const BREW_PARTS = ['Cellar', 'opt', 'lib', 'etc/openssl@3', 'etc/ca-certificates'];
const RUNTIME_LIBRARY = /^(node_modules|(python|pypy)\d.*|ruby|perl5|php|erlang|jvm\.cfg|libnode\..*)$/;

/** What must be shown beside a program for it to run: the parts of its installation, if it has one. */
export function installationOf(program: string, machine: Machine): string[] {
  const present = (prefix: string, parts: string[]) => parts.map((part) => join(prefix, part)).filter(existsSync);
  const brew = /^(.*)\/Cellar\//.exec(program)?.[1];
  if (brew) return present(brew, BREW_PARTS);
  // All of /usr is shown anyway.
  if (program.startsWith('/usr/') || basename(dirname(program)) !== 'bin') return [];
  const prefix = dirname(dirname(program));
  const libraries = (orUndefined(() => readdirSync(join(prefix, 'lib'))) ?? []).filter((name) =>
    RUNTIME_LIBRARY.test(name),
  );
  if (libraries.length === 0) return [];
  // A home, or its `.local`, holds much besides the interpreter.
  const shared = machine.isTooWide(prefix) || basename(prefix) === '.local';
  if (!shared) return present(prefix, PARTS);
  const own = basename(program).startsWith('python') ? libraries.filter((name) => name.startsWith('python')) : [];
  return present(join(prefix, 'lib'), own);
}
