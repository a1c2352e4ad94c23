import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gate, keygen, verify } from '@plugproof/api';
import { folder, writeFiles } from '@plugproof/testkit';

const keys = folder();
await keygen({ cwd: keys, out: 'k' });
await keygen({ cwd: keys, out: 'other' });

const plugin = (name) => ({
  [`${name}/.claude-plugin/plugin.json`]: { name, version: '1.0.0', description: 'Tide tables.' },
  [`${name}/skills/tides/SKILL.md`]: '---\nname: tides\ndescription: Use when asked for the tide.\n---\nLook it up.\n',
});
const project = () => folder({ ...plugin('a'), ...plugin('b') });

async function sign(cwd, options, evidence = join(folder(), 'e.json')) {
  await gate({ cwd, targets: ['.'], sign: join(keys, 'k.key'), evidence, ...options });
  return evidence;
}
const shard = (index, count) => ({ shard: { index, count } });

async function codes(cwd, evidence, options) {
  const { verdict, checks } = await verify({ cwd, evidence, key: join(keys, 'k.pub'), targets: ['.'], ...options });
  const found = checks.flatMap(({ code }) => code ?? []);
  assert.equal(verdict, found.length > 0 ? 'fail' : 'pass');
  return found.join();
}

test('the evidence of a shard, or of --only, is ready only if a part is allowed', async () => {
  const cwd = project();
  for (const options of [shard(1, 2), { only: ['manifest'] }]) {
    const evidence = await sign(cwd, options);
    assert.equal(await codes(cwd, evidence), 'partial');
    assert.equal(await codes(cwd, evidence, { allowPartial: true }), '');
  }
  assert.equal(await codes(cwd, await sign(cwd, shard(1, 1))), '');
  assert.equal(await codes(cwd, await sign(cwd, shard(3, 3)), { allowPartial: true }), 'not-ready');
});

test('several files are ready when they are all the shards of one gate', async () => {
  const cwd = project();
  const [first, second] = [await sign(cwd, shard(1, 2)), await sign(cwd, shard(2, 2))];
  const thirds = [await sign(cwd, shard(1, 3)), await sign(cwd, shard(2, 3)), await sign(cwd, shard(3, 3))];
  assert.equal(await codes(cwd, [second, first]), '');
  assert.equal(await codes(cwd, thirds), '');
  assert.equal(await codes(cwd, [first, first]), 'partial');
  assert.equal(await codes(cwd, [first, thirds[1]]), 'partial');
  assert.equal(await codes(cwd, [first, await sign(cwd, { ...shard(2, 2), only: ['manifest'] })]), 'partial');
  assert.equal(
    await codes(cwd, [first, await sign(cwd, { ...shard(2, 2), sign: join(keys, 'other.key') })]),
    'other-key',
  );
  const changed = writeFiles(project(), { 'b/more.md': 'more' });
  assert.equal(await codes(cwd, [first, await sign(changed, shard(2, 2))]), 'other-subject');
});

test('one shard that failed fails them all', async () => {
  const cwd = writeFiles(project(), { 'b/.claude-plugin/plugin.json': '{' });
  assert.equal(await codes(cwd, [await sign(cwd, shard(1, 2)), await sign(cwd, shard(2, 2))]), 'not-ready');
});

test('the evidence of shards may lie in the folder, whether they ran in turn or apart', async () => {
  const cwd = project();
  assert.equal(await codes(cwd, [await sign(cwd, shard(1, 2), '1.json'), await sign(cwd, shard(2, 2), '2.json')]), '');
  const apart = {
    'got/2.json': readFileSync(await sign(project(), shard(2, 2))),
    '1.json': readFileSync(join(cwd, '1.json')),
  };
  assert.equal(await codes(writeFiles(project(), apart), Object.keys(apart)), '');
});
