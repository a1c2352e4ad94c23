// The programs that build and hold the boundary must not be the image's, nor load anything of it. So the machine's
// are brought in with their own loader and libraries, and are started through that loader.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { SYSTEM_PATH } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import { OWN_FOLDER, type SandboxLayout } from '../linux/layout.ts';
import type { Bind } from '../machine/binds.ts';
import { isExecutable, realPathOf } from '../machine/paths.ts';

const [BIN, LIB] = [`${OWN_FOLDER}/bin`, `${OWN_FOLDER}/lib`];

export interface OwnPrograms {
  readonly binds: readonly Bind[];
  readonly program: SandboxLayout['program'];
}

interface Linked {
  /** Absent for a static program. */
  readonly loader: string | undefined;
  readonly libraries: readonly string[];
}

const systemProgram = (name: string) =>
  SYSTEM_PATH.split(':')
    .map((folder) => join(folder, name))
    .find(isExecutable);

function linkedWith(file: string, ldd: string): Promise<Linked> {
  return new Promise((resolve) =>
    // ldd fails for a static program, which needs nothing.
    execFile(ldd, [file], { env: { PATH: SYSTEM_PATH } }, (_, listing) => {
      const libraries = listing.match(/(?<==> )\/\S+/g) ?? [];
      // glibc before 2.34 loads this to read /etc/passwd, and would go on to look in the image's folders.
      const users = libraries.map((library) => join(dirname(library), 'libnss_files.so.2')).filter(existsSync);
      resolve({ loader: /^\s*(\/\S+)/m.exec(listing)?.[1], libraries: [...libraries, ...users] });
    }),
  );
}

const linked = new Map<string, Promise<Linked>>();

/** One that the machine lacks is left out, and fails if it is called. */
export async function ownPrograms(names: readonly string[]): Promise<OwnPrograms> {
  const ldd = systemProgram('ldd');
  if (!ldd)
    throw new SandboxError('unavailable', 'ldd is not installed', { remedy: "Install your C library's tools." });
  const sources = new Map<string, string>();
  const loaders = new Map<string, string>();
  const add = async (name: string) => {
    const file = name === 'sh' ? '/bin/sh' : systemProgram(name);
    if (!file) return;
    const listing = linked.get(file) ?? linkedWith(file, ldd);
    linked.set(file, listing);
    const { loader, libraries } = await listing;
    sources.set(`${BIN}/${name}`, file);
    for (const library of [...libraries, ...(loader ? [loader] : [])])
      sources.set(`${LIB}/${basename(library)}`, library);
    if (loader) loaders.set(name, `${LIB}/${basename(loader)}`);
  };
  await Promise.all(names.map(add));
  return {
    binds: [...sources].map(([target, source]) => ({ source: realPathOf(source) ?? source, target })),
    program(name) {
      const loader = loaders.get(name);
      return [...(loader ? [loader, '--library-path', LIB] : []), `${BIN}/${name}`];
    },
  };
}
