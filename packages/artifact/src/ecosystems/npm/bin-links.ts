import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fillBuffer, withOpenFile } from '@plugproof/core/internal';
import type { Locked } from './lockfile.ts';
import { binsOf } from './manifest.ts';

/** The file of each command of a locked package, by its name. */
export const lockedBins = ({ name, entry }: Locked): [string, string][] =>
  [...binsOf({ ...entry, name })].filter(([command, file]) => !/^\.{0,2}$/.test(command) && file !== '');

/** Links each command into the `.bin` beside its package, as npm does. It changes their files, which must be copies. */
export function linkBins(project: string, packages: readonly Locked[]): void {
  const withBins = packages.filter(({ entry }) => entry.bin);
  const taken = new Set<string>();
  // Of two packages with one command, the first by name gets it.
  for (const locked of withBins.sort((a, b) => a.location.localeCompare(b.location, 'en'))) {
    const modules = locked.location.replace(/\/(?:@[^/]+\/)?[^/]+$/, '');
    for (const [command, path] of lockedBins(locked)) {
      const [link, file] = [join(project, modules, '.bin', command), join(project, locked.location, path)];
      const isFirst = !taken.has(link);
      taken.add(link);
      if (!existsSync(file)) continue;
      chmodSync(file, 0o755);
      if (!isFirst) continue;
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(relative(dirname(link), file), link);
      if (statSync(file).isFile()) mendShebang(file);
    }
  }
}

/** npm drops the carriage return at the end of a `#!` line. */
function mendShebang(file: string): void {
  const pattern = /^(#![^\n]+)\r\n/;
  const start = withOpenFile(file, file, (fd) => fillBuffer(fd, Buffer.alloc(2048)));
  if (pattern.test(start.toString())) writeFileSync(file, readFileSync(file, 'utf8').replace(pattern, '$1\n'));
}
