import { closeSync, fsyncSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { PlugproofError, reasonOf, systemCode } from '@plugproof/core';

/** Creates all the files or none, and never replaces one. */
export function createKeyFiles(cwd: string, files: readonly { name: string; text: string; mode: number }[]): void {
  const created: string[] = [];
  for (const { name, text, mode } of files) {
    const path = resolve(cwd, name);
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      const fd = openSync(path, 'wx', mode);
      created.push(path);
      try {
        writeFileSync(fd, text);
        fsyncSync(fd);
      } finally {
        closeSync(fd);
      }
    } catch (cause) {
      for (const each of created) rmSync(each, { force: true });
      const hint = systemCode(cause) === 'EEXIST' ? 'A key is never overwritten. Choose another --out.' : undefined;
      const code = created.includes(path) ? 'not-written' : 'usage';
      throw new PlugproofError(code, `${name}: ${reasonOf(cause)}`, { cause, hint });
    }
  }
}
