// The `test` script of each package: runs the tests of the working folder.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { bundleTests } from './bundle-tests.mjs';
import { ROOT, run } from './shell.mjs';
import { FILES_AT_ONCE, resultFile, testFiles } from './test-files.mjs';

const { PLUGPROOF_TEST_WORDS: words, PLUGPROOF_TEST_RESULTS: results } = process.env;
const folder = relative(ROOT, process.cwd()).replaceAll('\\', '/') || '.';
const files = testFiles(folder, words ? JSON.parse(words) : process.argv.slice(2));
if (files.length === 0) {
  console.error(`No test file of ${folder} matches.`);
  process.exit(2);
}

const cache = mkdtempSync(join(tmpdir(), 'plugproof-cache-'));
process.on('exit', () => rmSync(cache, { recursive: true, force: true }));

const reporter = (name, destination) => [`--test-reporter=${name}`, `--test-reporter-destination=${destination}`];
const reporters = [...reporter('spec', 'stdout'), ...(results ? reporter('tap', resultFile(results, folder)) : [])];
const bundles = await bundleTests(files, join(cache, 'tests'));
const flags = ['--enable-source-maps', '--test', `--test-concurrency=${FILES_AT_ONCE}`, ...reporters];
run(process.execPath, [...flags, ...bundles], {
  stdio: 'inherit',
  env: {
    // Tests reach only their own servers, and with this variable each of their processes would parse every root certificate.
    NODE_EXTRA_CA_CERTS: undefined,
    // pnpm sets this for its tools, and it would let a fixture find the workspace's modules.
    NODE_PATH: undefined,
    // The packages that tests install stay out of the user's store.
    XDG_CACHE_HOME: cache,
  },
});
