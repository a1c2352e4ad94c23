// Usage: node bench/repositories.mjs FOLDER…
// Times `check` of each folder against a script that reads and hashes the same files. Build the CLI first.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { ROOT } from '../scripts/shell.mjs';
import { compare } from './measure.mjs';

const ROUNDS = 5;
const LIMIT = 4;

const folders = process.argv.slice(2).map((folder) => resolve(folder));
if (folders.length === 0) {
  console.error('Usage: node bench/repositories.mjs FOLDER…');
  process.exit(2);
}

// A variable such as NODE_EXTRA_CA_CERTS slows the start of both contenders, and so would flatter the ratio.
const env = { PATH: process.env.PATH, HOME: mkdtempSync(join(tmpdir(), 'bench-home-')) };
process.on('exit', () => rmSync(env.HOME, { recursive: true }));

console.log('| Folder | Read and hash | `check` | Ratio |\n| --- | --- | --- | --- |');
for (const cwd of folders) {
  const [hashing, checking] = compare(
    [
      {
        name: 'hashing',
        argv: [process.execPath, join(ROOT, 'bench/subjects/hash-files.cjs'), '.'],
        cwd,
        env,
        expect: /files/,
      },
      {
        name: 'check',
        argv: [process.execPath, join(ROOT, 'apps/cli/dist/plugproof.cjs'), 'check'],
        cwd,
        env,
        exits: [0, 1],
        expect: /^(?:PASS|FAIL)\b/m,
      },
    ],
    ROUNDS,
  );
  const ratio = checking.ms / hashing.ms;
  console.log(
    `| ${basename(cwd)} | ${hashing.ms.toFixed(0)} ms | ${checking.ms.toFixed(0)} ms | ${ratio.toFixed(1)}× |`,
  );
  if (ratio > LIMIT) process.exitCode = 1;
}
