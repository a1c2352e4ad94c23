import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { findProgram, folder, needs, symlink, writeFiles } from '@plugproof/testkit';
import { digestOf, imageOf, indexOf, layoutOf, savedOf, tarOf } from '@plugproof/testkit/images';
import { oci } from '../src/ecosystems/oci/index.ts';
import { installImage } from '../src/ecosystems/oci/install.ts';
import { storeFolder } from '../src/store/store.ts';

const contextIn = (cwd, env = {}) => ({ cwd, env: { TMPDIR: folder(), ...env } });

/** Each path with what it holds, whether it can be executed, and the first name of the same file. */
function treeAt(root, dir = '', firsts = new Map()) {
  return readdirSync(join(root, dir))
    .sort()
    .flatMap((name) => {
      const [path, stats] = [`${dir}/${name}`, lstatSync(join(root, dir, name))];
      if (stats.isDirectory()) return [`${path}/`, ...treeAt(root, path, firsts)];
      if (stats.isSymbolicLink()) return `${path} -> ${readlinkSync(root + path)}`;
      if (!firsts.has(stats.ino)) firsts.set(stats.ino, path);
      const content = stats.size > 0 ? readFileSync(root + path, 'utf8') : '';
      return `${path}${stats.mode & 0o111 ? '*' : ''} "${content}" ${firsts.get(stats.ino)} ${stats.mtimeMs}`;
    });
}

/** The tree of the image in a folder, or the failure. */
async function unpack(cwd, spec = '.', io = contextIn(cwd)) {
  const staging = await oci.install({ specs: [spec] }, io);
  if (staging.status !== 'staged') return staging;
  const tree = treeAt(staging.staged.image.root.folder);
  await staging.staged.close();
  assert.deepEqual(readdirSync(io.env.TMPDIR), []);
  return tree;
}

const layout = (...args) => folder(layoutOf({ v: imageOf(...args) }));

function byUmoci(path) {
  const root = join(folder(), 'root');
  try {
    execFileSync(findProgram('umoci'), ['raw', 'unpack', '--rootless', '--image', `${path}:v`, root], {
      stdio: 'pipe',
    });
  } catch {
    return undefined;
  }
  execFileSync('chmod', ['-R', 'u+rwX', root]);
  return treeAt(root);
}

const HARD_CASES = [
  [
    ...['gone/', 'gone/deep/', 'opaque/', 'opaque/both/', 'real/', 'was-folder/'].map((path) => [path]),
    ...['gone/deep/x', 'gone.txt', 'opaque/old', 'opaque/both/old', 'was-folder/x', 'was-file'].map((path) => [
      path,
      path,
    ]),
    ['first', 'shared'],
    ['second', { link: 'first' }],
    ['third', { link: '/first' }],
    ['abs', { symlink: '/real' }],
    ['up', { symlink: '../../..' }],
    ['closed/', { mode: 0o555 }],
    ['device', { type: '3' }],
    ['setuid', { content: 's', mode: 0o4755 }],
    ['unreadable', { content: 'u', mode: 0 }],
  ],
  [
    ['.wh.gone'],
    ['./.wh.gone.txt'],
    ['.wh.never-was'],
    ['opaque/both/new', 'before the marker'],
    ['opaque/.wh..wh..opq'],
    ['opaque/new', 'after the marker'],
    ['first', 'replaced'],
    ['abs/through', 'through a link'],
    ['up/top', 'stops at the root'],
    ['../outside', 'stops too'],
    ['/absolute', 'absolute'],
    ['closed/added', 'added'],
    ['was-folder', 'now a file'],
    ['was-file/'],
    ['own', 'kept'],
    ['.wh.own'],
    ['././@LongLink', { type: 'L', content: `real/${'n'.repeat(150)}\0` }],
    ['cut-short', 'a long name'],
  ],
  [],
];

test("the hard cases unpack to umoci's tree", needs('umoci'), async () => {
  const path = layout(HARD_CASES);
  const tree = await unpack(path);
  assert.deepEqual(tree, byUmoci(path));
  assert.deepEqual(
    tree.filter((line) => /^\/(?:opaque|gone|third)/.test(line)).map((line) => line.replace(/ \d+$/, '')),
    [
      '/opaque/',
      '/opaque/both/',
      '/opaque/both/new "before the marker" /opaque/both/new',
      '/opaque/new "after the marker" /opaque/new',
      '/third "shared" /second',
    ],
  );
});

/** Few names, so that entries keep meeting each other. */
function randomLayers(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % count;
  };
  const pick = (list) => list[below(list.length)];
  const dir = () => Array.from({ length: below(3) }, () => `${pick(['a', 'b', 'a', 'b', 'l'])}/`).join('');
  const file = () => dir() + pick(['f', 'g']);
  return Array.from({ length: 3 }, () => {
    const written = [];
    const kinds = [
      () => [written[written.push(file()) - 1], { content: `#${below(1000)}`, mode: pick([0o644, 0o755, 0o400]) }],
      () => [`${dir()}${pick(['a', 'b', 'f', 'l'])}/`],
      () => [`${dir()}l`, { symlink: pick(['/', '../', '../../../', '']) + pick(['a', 'b', 'a/b']) }],
      () => [`${dir()}.wh.${pick(['a', 'b', 'f', 'l'])}`],
      () => [`${dir()}.wh..wh..opq`],
      () => (written.length > 0 ? [`${dir()}h${written.length}`, { link: written.at(-1) }] : ['a/']),
    ];
    return Array.from({ length: 8 }, () => pick([kinds[0], kinds[0], ...kinds])());
  });
}

test("seeded random layers unpack to umoci's tree", needs('umoci'), async () => {
  const count = Number(process.env.IMAGE_SEEDS ?? 25);
  let compared = 0;
  for (let seed = 1; seed <= count; seed++) {
    const layers = randomLayers(seed * 7919);
    const path = layout(layers);
    const [ours, theirs] = [await unpack(path), byUmoci(path)];
    assert.deepEqual(ours.status === 'broken' ? undefined : ours, theirs, `seed ${seed}: ${JSON.stringify(layers)}`);
    if (theirs) compared++;
  }
  assert.ok(compared > count * 0.8, `only ${compared} images were valid`);
});

test('no entry or link reaches a file outside', async () => {
  const outside = folder({ 'kept.txt': 'kept' });
  const tree = await unpack(
    layout([
      [
        ['out', { symlink: outside }],
        ['file', { symlink: `${outside}/kept.txt` }],
      ],
      [
        ['out/new.txt', 'new'],
        ['out/.wh.kept.txt'],
        ['out/.wh..wh..opq'],
        ['file', 'replaced'],
        [`../../..${outside}/x`, 'x'],
      ],
    ]),
  );
  assert.deepEqual(
    treeAt(outside).map((line) => line.split(' ', 2).join(' ')),
    ['/kept.txt "kept"'],
  );
  assert.ok(tree.some((line) => line.startsWith(`${outside}/new.txt "new"`)));
  const linked = await unpack(layout([[['copy', { link: `../../..${outside}/kept.txt` }]]]));
  assert.match(linked.reason, /is a hard link to .*, which is no file of the image/);
});

test('a damaged image is broken, and one past a limit or for another machine is not checked', async () => {
  const good = [['a', 'a']];
  const cases = [
    ['broken', /diff_id for each layer/, layout([good], {}, { rootfs: { diff_ids: [] } })],
    [
      'broken',
      /content of layer 1 should have the digest/,
      layout([good], {}, { rootfs: { diff_ids: [digestOf('')] } }),
    ],
    ['broken', /layer 1 is damaged/, layout([good], {}, { compress: (tar) => gzipSync(tar).subarray(0, 40) })],
    ['broken', /layer 1 is compressed twice/, layout([gzipSync(tarOf(good))])],
    ['broken', /layer 1 is no valid tar archive/, layout([tarOf([['a', 'a'.repeat(2000)]]).subarray(0, 1024)])],
    ['broken', /whiteout a\/\.wh\.\.\. names no file/, layout([[['a/.wh...']]])],
    [
      'broken',
      /links on the way to a\/x loop/,
      layout([
        [
          ['a', { symlink: 'a' }],
          ['a/x', ''],
        ],
      ]),
    ],
    ['broken', /a\/x lies below a file/, layout([[...good, ['a/x', '']]])],
    ['unsupported', /more than 256 layers/, layout(Array(257).fill([]))],
    [
      'unsupported',
      /larger than the limit of 8192 MiB/,
      layout([[['p', { type: 'x', content: '20 size=99999999999\n' }], ...good]]),
    ],
    [
      'unsupported',
      /nest deeper than 128/,
      layout([
        [
          ['l', { symlink: 'a/'.repeat(45) }],
          [`l/${'a/'.repeat(45)}m`, { symlink: 'a/'.repeat(45) }],
          [`l/${'a/'.repeat(45)}m/x`, ''],
        ],
      ]),
    ],
    ['unsupported', /built for linux\/s390x/, layout([good], {}, { platform: { os: 'linux', architecture: 's390x' } })],
  ];
  for (const [status, reason, path] of cases) {
    const failure = await unpack(path);
    assert.match(failure.reason ?? 'it was unpacked', reason);
    assert.equal(failure.status, status, failure.reason);
  }
});

test('a layout whose blob was changed, or is a link to elsewhere, is refused when it is opened', async () => {
  const image = imageOf([[['a', 'a']]], {}, { compress: (tar) => tar });
  const name = `blobs/${image.manifest.layers[0].digest.replace(':', '/')}`;
  const open = (blob) => oci.open('.', contextIn(folder({ ...layoutOf({ image }), [name]: blob })));
  await assert.rejects(open(tarOf([['a', 'b']])), {
    code: 'malformed',
    message: /^oci:\.: layer 1 should have the digest/,
  });
  await assert.rejects(open(symlink(join(folder({ blob: image.tars[0] }), 'blob'))), /lacks the file blobs/);
});

test('plain and zstd layers, and every kind of archive, give the same tree', needs('zstd'), async () => {
  const layers = [
    ...HARD_CASES,
    [['large', Array.from({ length: 60_000 }, (_, index) => index).join()]],
    Buffer.alloc(0),
  ];
  const zstd = (input) => execFileSync(findProgram('zstd'), { input });
  const inFrames = (tar) =>
    Buffer.concat([zstd(tar.subarray(0, 700)), Buffer.from('502a4d180100000000', 'hex'), zstd(tar.subarray(700))]);
  const image = imageOf(layers);
  const cwd = folder({
    'layout.tar': tarOf(Object.entries(layoutOf({ v: indexOf(indexOf(image)) }))),
    'saved.tar': savedOf(image, 'notes:1.0.0'),
    'saved.tar.gz': gzipSync(savedOf(image)),
  });
  const expected = await unpack(layout(layers));
  for (const compress of [(tar) => tar, zstd, inFrames])
    assert.deepEqual(await unpack(layout(layers, {}, { compress })), expected);
  for (const spec of ['./layout.tar', 'saved.tar', './saved.tar:notes:1.0.0', './saved.tar.gz'])
    assert.deepEqual(await unpack(cwd, spec), expected);
  const wide = layout([[]], {}, { compress: (input) => execFileSync(findProgram('zstd'), ['--long=30'], { input }) });
  assert.match((await unpack(wide)).reason, /too large a zstd window/);
});

test('a tag picks one of several images', async () => {
  const [one, two] = [imageOf([[['one', '']]]), imageOf([[['two', '']]])];
  const io = contextIn(folder(layoutOf({ 'example.com/notes:1': one, 2: two })));
  await assert.rejects(oci.open('./', io), { code: 'usage', hint: 'Add a colon and one of: 2, example.com/notes:1' });
  await assert.rejects(oci.open('./:3', io), /holds no image named 3/);
  const { image } = await oci.open('./:1', io);
  assert.deepEqual([image.locked.digest, image.references], [one.descriptor.digest, ['example.com/notes:1']]);
});

test('a locked digest is installed from the store alone, unless the store has changed', async () => {
  const files = layoutOf({ v: imageOf(HARD_CASES) });
  const [path, cache] = [folder(files), folder()];
  const io = contextIn(folder(), { XDG_CACHE_HOME: cache });
  const locked = JSON.parse(JSON.stringify((await oci.open(path, io)).image.locked));
  const install = async () => {
    const { staged } = await installImage(locked, io);
    assert.equal(await staged.digest(), locked.digest);
    return treeAt(staged.image.root.folder);
  };
  const cold = await install();
  rmSync(join(path, 'blobs'), { recursive: true });
  assert.deepEqual(await install(), cold);
  const stored = readdirSync(storeFolder(io))
    .map((entry) => join(storeFolder(io), entry, '0'))
    .find(existsSync);
  appendFileSync(stored, 'changed');
  await assert.rejects(install(), /lacks the file blobs/);
  writeFiles(path, files);
  assert.deepEqual(await install(), cold);
});
