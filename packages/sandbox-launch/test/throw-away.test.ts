import assert from 'node:assert/strict';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { folder, symlink } from '@plugproof/testkit';
import { launch } from '../src/index.ts';
import { MIB, NAMESPACES, node, run, withNode } from './helpers.ts';
import { reachable, serveSockets } from './sockets.ts';

for (const [backend, available] of Object.entries(NAMESPACES)) {
  describe(backend, available, () => {
    const base = { backend, hostEnv: withNode(), limits: { scratchBytes: 2 * MIB } };

    test('a throw-away folder starts as a copy, need not exist, is capped, and leaves the tree as it was', async () => {
      const files = { 'state/db': 'rows', 'state/large': 'x'.repeat(MIB), 'modules/a/index.js': 'code' };
      const tree = folder({ ...files, 'modules/b': symlink('a') });
      chmodSync(join(tree, 'state/db'), 0o444);
      chmodSync(join(tree, 'state/large'), 0o666);
      chmodSync(tree, 0o700);
      const before = readdirSync(tree, { recursive: true });
      const result = await run({
        ...base,
        mounts: [tree],
        cwd: tree,
        throwAway: ['state', '.cache', 'modules/.cache/deep'].map((name) => join(tree, name)),
        ...node(`const names = ['state/db', '.cache/a', 'modules/.cache/deep/a', 'state/large', 'modules/a/index.js'];
          say([...names.map((name) => tried(() => fs.appendFileSync(name, '+'))),
            tried(() => fs.writeFileSync('.cache/a', Buffer.alloc(${3 * MIB}))),
            ...['state/db', 'modules/b/index.js'].map((name) => fs.readFileSync(name, 'utf8'))]);`),
      });
      assert.deepEqual(result.json(), ['done', 'done', 'done', 'EROFS', 'EROFS', 'ENOSPC', 'rows+', 'code']);
      const written = result.behaviour.writes.filter(({ outcome }) => outcome === 'written');
      assert.deepEqual(
        written.map(({ path }) => path.slice(tree.length)),
        ['/state/db', '/.cache/a', '/modules/.cache/deep/a'],
      );
      assert.deepEqual(
        [readdirSync(tree, { recursive: true }), readFileSync(join(tree, 'state/db'), 'utf8')],
        [before, 'rows'],
      );
    });

    test('no socket can be reached in a mount that is thrown away whole, nor where it is copied from', async (t) => {
      const tree = folder({ 'node_modules/a/index.js': '' });
      const names = await serveSockets(t, tree);
      const seeds = names.map((name) => `/.sandbox/seed/0/${name}`);
      const result = await run({
        ...base,
        mounts: [tree],
        throwAway: [tree],
        cwd: tree,
        ...reachable([...names, ...seeds]),
      });
      assert.deepEqual(result.json(), ['own']);
    });

    test('one that is a file, or is not in a read-only mount, is refused', async () => {
      const tree = folder({ file: '', out: symlink(folder()), 'kept/a': '' });
      const options = { ...base, command: 'true', mounts: [tree], writableMounts: [join(tree, 'kept')] };
      for (const name of ['file', 'out/new', 'kept/new'])
        await assert.rejects(launch({ ...options, throwAway: [join(tree, name)] }), { code: 'invalid-option' });
    });
  });
}
