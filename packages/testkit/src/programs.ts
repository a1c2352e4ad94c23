import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { REPOSITORY } from './folders.ts';

/** `.ci/run` installs into `.tools` what Debian does not have. */
const SEARCH = [
  join(REPOSITORY, '.tools/conda/bin'),
  join(REPOSITORY, '.tools/npm/node_modules/.bin'),
  join(REPOSITORY, '.tools/debian/usr/bin'),
  join(REPOSITORY, '.tools/debian/bin'),
  ...(process.env.PATH ?? '').split(delimiter),
  '/usr/sbin',
];

export const findProgram = (name) => SEARCH.map((dir) => join(dir, name)).find((path) => existsSync(path));

/** Test options that skip, saying why, when a program is missing. `.ci/run` installs them all, so there it throws. */
export function needs(...programs) {
  const missing = programs.filter((name) => !findProgram(name));
  if (missing.length === 0) return {};
  const reason = `${missing.join(', ')} not installed`;
  if (process.env.PLUGPROOF_REQUIRE_PROGRAMS) throw new Error(reason);
  return { skip: reason };
}

/** Official schemas and real manifests. They belong to others, so they are read in place and never copied. */
export const DATA = join(REPOSITORY, '../shared/data');
export const needsData = existsSync(DATA) ? {} : { skip: 'the reference data is not beside this checkout' };
