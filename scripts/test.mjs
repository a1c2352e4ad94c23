// Has turbo run the tests of every package, and adds up their results. Arguments choose the files whose path holds one.
import './setup.mjs';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attempt, ROOT } from './shell.mjs';
import { PACKAGES_AT_ONCE, resultFile, testFiles } from './test-files.mjs';

const words = process.argv.slice(2);
const folders = ['packages', 'apps']
  .flatMap((group) => readdirSync(join(ROOT, group)).map((name) => `${group}/${name}`))
  .concat('.')
  .filter((folder) => testFiles(folder, words).length > 0);
if (folders.length === 0) {
  console.error(`No test file matches ${words.join(', ')}.`);
  process.exit(2);
}

const results = mkdtempSync(join(tmpdir(), 'plugproof-results-'));
const filters = folders.map((folder) => (folder === '.' ? '--filter=//' : `--filter=./${folder}`));
const flags = [`--concurrency=${PACKAGES_AT_ONCE}`, '--continue=dependencies-successful', '--log-order=grouped'];
const status = attempt('turbo', ['run', 'test', 'test:root', ...filters, ...flags], {
  stdio: 'inherit',
  env: { PLUGPROOF_TEST_WORDS: JSON.stringify(words), PLUGPROOF_TEST_RESULTS: results },
});

const total = { pass: 0, fail: 0, cancelled: 0, skipped: 0 };
for (const folder of folders) {
  const file = resultFile(results, folder);
  const tap = existsSync(file) ? readFileSync(file, 'utf8') : '';
  for (const [, name] of tap.matchAll(/^ *not ok \d+ - (?!.*# TODO)(.*)/gm)) console.log(`✖ ${folder}/test: ${name}`);
  const counts = [...tap.matchAll(/^# (pass|fail|cancelled|skipped) (\d+)$/gm)].slice(-4);
  for (const [, outcome, count] of counts) total[outcome] += Number(count);
  if (counts.length === 0) {
    console.log(`✖ ${folder}/test: did not run to its end. A build may have failed, or there is no "test" script.`);
    total.fail++;
  }
}
rmSync(results, { recursive: true });

const failed = total.fail + total.cancelled;
if (total.skipped > 0) console.log(`${total.skipped} skipped`);
console.log(`${total.pass} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : status;
