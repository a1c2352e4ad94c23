import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { contentDigest, digestOf, PlugproofError, sha256 } from '@plugproof/core';
import { folder, needs } from '@plugproof/testkit';
import fc from 'fast-check';
import { memorySnapshot, openSource, packTarball, parseLauncher, stageCopy } from '../src/index.ts';
import { pathsOf, rawTarball, rawZip, textIn } from './support.ts';

const cwd = folder();
const open = (name, bytes, env = {}) => {
  writeFileSync(join(cwd, name), bytes);
  return openSource(name, { cwd, env });
};

test('any files survive packing and reading, and pack to the same bytes', async () => {
  const name = fc.string({ unit: fc.constantFrom('a', 'é', '漢', ' ', '-'), minLength: 1, maxLength: 70, size: 'max' });
  const path = fc.array(name, { minLength: 1, maxLength: 4 }).map((parts) => `${parts.join('/')}.f`);
  const file = fc.record({ content: fc.uint8Array({ maxLength: 1100, size: 'max' }), executable: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.dictionary(path, file, { minKeys: 1, maxKeys: 5 }), async (files) => {
      const tarball = await packTarball(memorySnapshot(files));
      assert.deepEqual(await packTarball(memorySnapshot(Object.fromEntries(Object.entries(files).reverse()))), tarball);
      assert.equal(contentDigest((await open('a.tgz', tarball)).tree), contentDigest(memorySnapshot(files)));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('tar reads what is packed, with the bin executable', needs('tar'), async () => {
  const files = { 'package.json': '{"name":"a","bin":"./cli.js"}', 'cli.js': '', [`${'d'.repeat(200)}/é`]: '' };
  const listing = execFileSync('tar', ['-tvzf', '-'], { input: await packTarball(memorySnapshot(files)) }).toString();
  assert.match(listing, /^-rwxr-xr-x .*1985.* package\/cli\.js\n-rw-r--r-- .* package\/d{200}\//);
});

test('a tarball is read as npm unpacks it', async () => {
  const { tree } = await open(
    'a.tgz',
    rawTarball([
      { path: 'other/', type: 'Directory' },
      { path: 'other/a', text: 'first' },
      { path: 'package/a', text: 'last' },
      { path: 'package/out', type: 'SymbolicLink', linkpath: '../../outside' },
      { path: 'package/pipe', type: 'FIFO' },
    ]),
  );
  assert.deepEqual(
    tree.files.map(({ path, kind }) => `${path} ${kind}`),
    ['a file', 'out symlink', 'pipe other'],
  );
  assert.equal(textIn(tree, 'a'), 'last');
  assert.throws(() => tree.read('out'), { code: 'unreadable' });
});

test('a faulty archive is refused, with the cause', async () => {
  const good = rawTarball([{ path: 'package/a', text: 'x'.repeat(2000) }]);
  const large = (_, index) => ({ path: `f${index}`, size: 500 * 2 ** 20 });
  const cases = [
    ['a.tgz', rawTarball([{ path: 'package/../../a' }]), 'malformed', /leads out/],
    ['a.tgz', rawTarball([{ path: '/a' }]), 'malformed', /leads out/],
    [
      'a.tgz',
      rawTarball([{ path: 'p/l', type: 'SymbolicLink', linkpath: '..' }, { path: 'p/l/a' }]),
      'malformed',
      /both a file and a folder/,
    ],
    ['a.tgz', rawTarball([{ path: 'package/a', size: 2 ** 30 }]), 'limit', /512 MiB/],
    ['a.tgz', rawTarball([{ path: 'package/a', size: 9000 }]), 'malformed', /Truncated/],
    ['a.tgz', good.subarray(0, 60), 'malformed', /not a valid \.tgz/],
    ['a.tgz', gzipSync(good), 'malformed', /compressed twice/],
    ['a.tgz', gzipSync('text'), 'malformed', /not a valid \.tgz/],
    ['a.tgz', '', 'malformed', /not a valid \.tgz/],
    ['a.mcpb', rawZip([{ path: '../a' }]), 'malformed', /leads out/],
    ['a.mcpb', rawZip([{ path: 'a' }, { path: './a' }]), 'malformed', /twice/],
    ['a.mcpb', rawZip([{ path: 'a', text: 'x', crc: 1 }]), 'malformed', /a is damaged/],
    ['a.mcpb', rawZip([{ path: 'a', text: 'x'.repeat(99999), size: 10 }]), 'malformed', /a is damaged/],
    ['a.mcpb', rawZip(Array.from({ length: 9 }, large)), 'limit', /4096 MiB/],
    ['a.mcpb', rawZip([{ path: 'a' }]).subarray(0, -4), 'malformed', /not a valid ZIP/],
  ];
  for (const [name, bytes, code, message] of cases)
    await assert.rejects(open(name, bytes), { code, message }, String(message));
});

test('a damaged archive is read or refused, and nothing else', async () => {
  const entries = [{ path: 'package/a', text: 'some text' }, { path: 'package/b/c' }];
  const archives = fc.constantFrom(['a.tgz', rawTarball(entries)], ['a.mcpb', rawZip(entries)]);
  await fc.assert(
    fc.asyncProperty(archives, fc.nat(), fc.nat(255), async ([name, whole], at, byte) => {
      const bytes = Buffer.from(whole);
      bytes[at % bytes.length] = byte;
      const result = await open(name, bytes).then(
        ({ tree }) => contentDigest(tree),
        (error) => error,
      );
      assert.ok(
        typeof result === 'string' || (result instanceof PlugproofError && result.message.startsWith(name)),
        result,
      );
    }),
    { seed: 2, numRuns: 200 },
  );
});

test('a bundle is read with or without its signature', async () => {
  const entries = [{ path: 'manifest.json', text: '{}' }, { path: 'server/' }, { path: 'server\\run', mode: 0o100755 }];
  const signature = Buffer.from('MCPB_SIG_V1\x04\0\0\0dataMCPB_SIG_END');
  for (const bytes of [rawZip(entries), Buffer.concat([rawZip(entries), signature]), rawZip(entries, signature)]) {
    const { kind, tree } = await open('a.dxt', bytes);
    assert.deepEqual(
      [kind, pathsOf(tree), tree.entry('server/run').executable],
      ['mcpb', ['manifest.json', 'server/run'], true],
    );
    assert.equal(textIn(tree, 'manifest.json'), '{}');
  }
});

test('a large tarball is kept on disk until it is closed', async () => {
  const TMPDIR = folder();
  const size = 65 * 2 ** 20;
  const source = await open('a.tgz', await packTarball(memorySnapshot({ big: Buffer.alloc(size, 1) })), { TMPDIR });
  assert.deepEqual([source.tree.read('big').length, readdirSync(TMPDIR).length], [size, 1]);
  await source.close();
  assert.deepEqual(readdirSync(TMPDIR), []);
});

test('a large file of a bundle is checked, digested and copied in pieces', async () => {
  const text = 'abcdefg'.repeat(2 ** 20).slice(0, 5 * 2 ** 20);
  for (const lie of [{ crc: 1 }, { size: text.length - 1 }])
    await assert.rejects(open('a.mcpb', rawZip([{ path: 'a', text, ...lie }])), { message: /a is damaged/ });
  const { tree } = await open('a.mcpb', rawZip([{ path: 'a', text }]));
  assert.equal(contentDigest(tree), digestOf([['a', sha256(text), false]]));
  const { staged } = await stageCopy(tree, {}, { cwd, env: {} });
  assert.equal(contentDigest((await openSource(staged.root, { cwd, env: {} })).tree), contentDigest(tree));
  await staged.close();
});

test('launchers are told apart from programs', () => {
  const parse = (line) => parseLauncher(line.split(' ')[0], line.split(' ').slice(1));
  const npm = { spec: '@a/b@1', args: ['--port', '-y'] };
  const starts = [
    'npx -y',
    'npx --yes --quiet --',
    '/usr/bin/npx',
    'NPX.CMD',
    'cmd /d /c npx -y',
    'pnpm -s dlx',
    'yarn dlx',
    'bunx --bun',
    'bun x',
    'npm exec -y --',
  ];
  for (const start of starts) assert.deepEqual(parse(`${start} @a/b@1 --port -y`).npm, npm, start);
  assert.deepEqual(parse('npm exec a --yes -- -x').npm, { spec: 'a', args: ['-x'] });
  assert.deepEqual(parse('npx -p a --package=b@2 run x').npm, { spec: 'a', extra: ['b@2'], bin: 'run', args: ['x'] });
  assert.deepEqual(parseLauncher('cmd', ['/c', 'npx -y a']).npm, { spec: 'a', args: [] });
  const others = {
    'uvx a': 'uvx',
    'uv --directory x run a': 'uv run',
    'docker run a': 'docker',
    'npx --registry=x a': 'npx --registry',
    npx: 'npx',
  };
  for (const [line, tool] of Object.entries(others)) assert.deepEqual(parse(line), { tool });
  for (const line of ['node npx', 'npm run x', 'bun run x', 'cmd /c node a', '<package>/uvx', 'constructor'])
    assert.equal(parse(line), undefined, line);
});
