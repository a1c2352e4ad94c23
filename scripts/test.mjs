// Runs every test file, or those whose path holds one of the arguments.
import './build.mjs';
import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ROOT, run } from './shell.mjs';

const words = process.argv.slice(2);
const files = ['packages', 'apps']
  .flatMap((group) => readdirSync(join(ROOT, group)).map((name) => `${group}/${name}/test`))
  .concat('test')
  .filter((folder) => existsSync(join(ROOT, folder)))
  .flatMap((folder) => readdirSync(join(ROOT, folder)).map((name) => `${folder}/${name}`))
  .filter((file) => file.endsWith('.test.ts') && (words.length === 0 || words.some((word) => file.includes(word))));

if (files.length === 0) {
  console.error(`No test file matches ${words.join(', ')}.`);
  process.exit(2);
}
// Much of the suite waits for other processes, so one file more than there are cores keeps them busy.
const flags = ['--import', 'tsx', '--test', `--test-concurrency=${availableParallelism() + 1}`, '--test-reporter=spec'];
// Tests reach only their own servers, and with this variable each of their processes would parse every root certificate.
run(process.execPath, [...flags, ...files], { stdio: 'inherit', env: { NODE_EXTRA_CA_CERTS: undefined } });
