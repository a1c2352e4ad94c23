import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { importServer, sync } from '@plugproof/api';
import { applyEdits } from '@plugproof/metadata-sync';
import { folder, REPOSITORY, writeFiles } from '@plugproof/testkit';

const PLUGIN = '.claude-plugin/plugin.json';
const project = () =>
  folder({ 'package.json': { name: 'notes', version: '1.2.0' }, [PLUGIN]: { name: 'notes', version: '1.1.0' } });
const leftovers = (cwd) => readdirSync(cwd, { recursive: true }).filter((name) => name.includes('.plugproof-'));

/** Raises the version in each file, in a process that is killed just before it replaces the last one. */
function killedRun(cwd, ...files) {
  const script = `
    import { readFileSync } from 'node:fs';
    import { applyEdits } from './packages/metadata-sync/src/edits.ts';
    const [cwd, ...files] = process.argv.slice(1);
    const edits = files.map((file) => {
      const before = readFileSync(cwd + '/' + file);
      return { file, before, after: Buffer.from(String(before).replace('1.1.0', '1.2.0') + ' ') };
    });
    const beforeWrite = (step, file) => step === 'replace' && file === files.at(-1) && process.kill(process.pid, 'SIGKILL');
    applyEdits(edits, { cwd, beforeWrite });`;
  spawnSync(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, cwd, ...files], {
    cwd: REPOSITORY,
  });
}

test('sync removes what a killed run left, also beside files that need no edit', async () => {
  const cwd = project();
  killedRun(cwd, PLUGIN, 'package.json');
  await sync({ cwd });
  assert.equal(leftovers(cwd).length, 3);
  assert.equal((await sync({ cwd, write: true })).written, false);
  assert.deepEqual(leftovers(cwd), []);
});

test('import removes them too, but for a backup that is the only copy', async () => {
  const entry = { name: 'com.example/web', remotes: [{ type: 'streamable-http', url: 'https://web.invalid/mcp' }] };
  const mine = '{ "mcpServers": {}, "mine": true }';
  const cwd = folder({ 'server.json': entry, 'plugproof.config.json': {}, '.mcp.json': mine });
  killedRun(cwd, 'plugproof.config.json', '.mcp.json');
  rmSync(join(cwd, '.mcp.json'));
  // The second run finds a file there again, which is not what the backup holds.
  for (const name of ['first', 'second']) {
    await importServer({ cwd, source: 'server.json', name, tools: ['a'], apply: true, clients: ['claude-code'] });
    assert.deepEqual(
      leftovers(cwd).map((file) => readFileSync(join(cwd, file), 'utf8')),
      [mine],
    );
  }
});

test('the files of a run that is alive stay, and so do recent ones from another machine', () => {
  const [recent, old] = ['.a.plugproof-elsewhere-999999999-x.tmp', '.a.plugproof-elsewhere-999999999-y.tmp'];
  const cwd = writeFiles(folder({ a: 'one' }), { [recent]: '', [old]: '' });
  utimesSync(join(cwd, old), 0, 0);
  const edit = (after) => ({ file: 'a', before: Buffer.from('one'), after: Buffer.from(after) });
  applyEdits([edit('two')], { cwd, beforeWrite: (step) => step === 'replace' && applyEdits([edit('one')], { cwd }) });
  assert.deepEqual([readFileSync(join(cwd, 'a'), 'utf8'), leftovers(cwd)], ['two', [recent]]);
});
