import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import Module from 'node:module';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { CLI, folder, plugproof, REPOSITORY } from '@plugproof/testkit';

const filesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((path) => statSync(path).isFile());

test('the build is under 6 MB of source text, with the licences of what it bundles', () => {
  const files = filesIn(dirname(CLI));
  assert.ok(files.reduce((sum, path) => sum + statSync(path).size, 0) < 6e6);
  assert.deepEqual(
    files.filter((path) => !/\.(?:cjs|txt)$/.test(path)),
    [],
  );
  const licences = readFileSync(join(dirname(CLI), 'THIRD-PARTY-LICENSES.txt'), 'utf8');
  for (const name of ['jsonc-parser', 'execa', 'pdf-lib']) assert.match(licences, new RegExp(`^${name} \\d`, 'm'));
});

test('a check of a small plugin loads no heavy library', async () => {
  const dir = folder({
    'list.cjs':
      "process.on('exit', () => fs.writeSync(2, JSON.stringify(Object.keys(require.cache)))); const fs = require('node:fs');",
  });
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(dir, 'list.cjs'))}` };
  const { code, stderr } = await plugproof(['check', join(REPOSITORY, 'examples/notes')], { env });
  assert.equal(code, 0);
  const heavy = JSON.parse(stderr).filter((path) => path.includes('vendor') && statSync(path).size > 15_000);
  assert.deepEqual(heavy, []);
});

test('compiled code is kept only in a folder that is private and outside the working one', {
  skip: (!Module.enableCompileCache || !process.getuid) && 'this needs Node 22 and Unix file modes',
}, async () => {
  const isCachedIn = async (home, options) => {
    const env = { XDG_CACHE_HOME: home, NODE_COMPILE_CACHE: undefined, NODE_DISABLE_COMPILE_CACHE: undefined };
    assert.equal((await plugproof(['--version'], { ...options, env })).code, 0);
    return filesIn(home).length > 0;
  };
  const [own, shared, project] = [folder(), folder(), folder()];
  mkdirSync(join(shared, 'plugproof'));
  chmodSync(join(shared, 'plugproof'), 0o777);
  assert.deepEqual(
    [await isCachedIn(own), await isCachedIn(shared), await isCachedIn(project, { cwd: project })],
    [true, false, false],
  );
});
