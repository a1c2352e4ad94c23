// Usage: node bench/repositories.mjs FOLDER…
// Times `check` of each folder against a script that reads and hashes the same files. Build the CLI first.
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

console.log('| Folder | Read and hash | `check` | Ratio |\n| --- | --- | --- | --- |');
for (const cwd of folders) {
  const [hashing, checking] = compare(
    [
      { name: 'hashing', argv: [process.execPath, join(ROOT, 'bench/subjects/hash-files.cjs'), '.'], cwd },
      {
        name: 'check',
        argv: [process.execPath, join(ROOT, 'apps/cli/dist/plugproof.cjs'), 'check'],
        cwd,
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
