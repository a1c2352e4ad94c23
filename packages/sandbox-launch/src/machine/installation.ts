import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Machine } from './machine.ts';
import { ancestors, isInside, isInsideAny, namesIn, realPathOf } from './paths.ts';

/** Not `etc`, where npm and pip keep the tokens of a whole installation. */
const PARTS = ['bin', 'include', 'lib', 'lib64', 'libexec', 'pyvenv.cfg', 'Python', 'Resources'];
/** Folders that may be anybody's, each with the sign that it is conda's or Java's. */
const MARKED_PARTS = { ssl: 'conda-meta', share: 'conda-meta', conf: 'lib/jvm.cfg' };
const CONDA_PROGRAMS = ['bin', 'libexec', 'share'];
const BREW_PARTS = ['Cellar', 'opt', 'lib', 'etc/openssl@3', 'etc/ca-certificates'];
const RUNTIME_LIBRARY = /^(node_modules|(python|pypy)\d.*|ruby|perl5|php|erlang|jvm\.cfg|libnode\..*)$/;

/** The parts that are there. One that is a link to somewhere else is no part of the installation. */
function partsOf(prefix: string, parts: readonly string[], machine: Machine): string[] {
  const real = realPathOf(prefix);
  // What lies in a mount is shown already, and a package can lay it out as it likes.
  if (!real || isInsideAny(real, machine.realMounts)) return [];
  return parts.map((part) => join(prefix, part)).filter((path) => isInside(realPathOf(path) ?? '', real));
}

/** What must be shown beside a program for it to run: the parts of its installation, if it has one. */
export function installationOf(program: string, machine: Machine): string[] {
  const brew = /^(.*?)\/Cellar\//.exec(program)?.[1];
  if (brew && existsSync(join(brew, 'bin/brew'))) return partsOf(brew, BREW_PARTS, machine);
  // All of /usr is shown anyway.
  if (program.startsWith('/usr/')) return [];
  // Any program of conda's may need its libraries and data, and many are links from `bin` into `share` or `libexec`.
  const conda = ancestors(program).findLast((folder) => existsSync(join(folder, 'conda-meta')));
  const ofConda =
    conda !== undefined &&
    isInsideAny(
      program,
      CONDA_PROGRAMS.map((part) => join(conda, part)),
    );
  if (!ofConda && basename(dirname(program)) !== 'bin') return [];
  const prefix = ofConda ? conda : dirname(dirname(program));
  const libraries = namesIn(join(prefix, 'lib')).filter((name) => RUNTIME_LIBRARY.test(name));
  if (libraries.length === 0 && !ofConda) return [];
  // A home, or its `.local`, holds much besides the interpreter.
  if (machine.isTooWide(prefix) || basename(prefix) === '.local') {
    const own = basename(program).startsWith('python') ? libraries.filter((name) => name.startsWith('python')) : [];
    return partsOf(join(prefix, 'lib'), own, machine);
  }
  const marked = Object.entries(MARKED_PARTS).filter(([, sign]) => existsSync(join(prefix, sign)));
  return partsOf(prefix, [...PARTS, ...marked.map(([part]) => part)], machine);
}
