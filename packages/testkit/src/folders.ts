import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const REPOSITORY = resolve(import.meta.dirname, '../../..');

const made = [];
process.on('exit', () => {
  for (const folder of made) rmSync(folder, { recursive: true, force: true });
});

class Special {
  constructor(write) {
    this.write = write;
  }
}

export const executable = (text) => new Special((path) => writeFileSync(path, text, { mode: 0o755 }));
export const symlink = (to) => new Special((path) => symlinkSync(to, path));

/** Writes a map from path to text, bytes, a JSON value, `executable(…)` or `symlink(…)`. */
export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content instanceof Special) content.write(path);
    else if (typeof content === 'string' || content instanceof Uint8Array) writeFileSync(path, content);
    else writeFileSync(path, `${JSON.stringify(content, null, 2)}\n`);
  }
  return root;
}

/** A real folder with these files, removed when the test process ends. */
export function folder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'pp-test-')));
  made.push(root);
  chmodSync(root, 0o755);
  return writeFiles(root, files);
}
