import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { executable, folder, needs, symlink, writeFiles } from '@plugproof/testkit';
import { npmEnv } from '@plugproof/testkit/registry';
import fc from 'fast-check';
import { changesSince, gitState, gitTags, memorySnapshot, openSource, stageInPlace } from '../src/index.ts';
import { isLoadedByHosts } from '../src/internal.ts';
import { commit, env, git, pathsOf, repository, textIn } from './support.ts';

const withGit = needs('git');
const context = { cwd: process.cwd(), env };
const open = (root) => openSource(root, context);
const treeOf = async (root) => (await open(root)).tree;
const listedByGit = (root) => git(root, 'ls-files', '-coz', '--exclude-standard').split('\0').filter(Boolean).sort();

test('a folder holds what git would ship, for any ignore files', withGit, async () => {
  const names = ['a', 'b', 'build', 'x.log', 'é', 'A'].slice(0, process.platform === 'linux' ? 6 : 4);
  const path = fc
    .array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 })
    .map((parts) => `${parts.join('/')}/f.log`);
  const glob = fc.array(fc.constantFrom(...names, '*', '**', '*.log', '[ab]', '?'), { minLength: 1, maxLength: 2 });
  const pattern = fc
    .tuple(fc.constantFrom('', '', '!'), fc.constantFrom('', '/'), glob, fc.constantFrom('', '/'))
    .map(([not, start, parts, end]) => not + start + parts.join('/') + end);
  const rules = fc.array(pattern, { maxLength: 4 }).map((lines) => lines.join('\n'));
  const root = repository({});
  await fc.assert(
    fc.asyncProperty(fc.array(path, { minLength: 4, maxLength: 12 }), rules, rules, async (paths, top, inner) => {
      for (const name of names) rmSync(join(root, name), { recursive: true, force: true });
      writeFiles(root, {
        ...Object.fromEntries(paths.map((name) => [name, ''])),
        '.gitignore': top,
        'a/.gitignore': inner,
      });
      assert.deepEqual(pathsOf(await treeOf(root)), listedByGit(root));
    }),
    { seed: 7, numRuns: 80 },
  );
});

test('an inner ignore file can take a folder back, and a malformed pattern matches nothing', async () => {
  const files = { '.gitignore': 'build/\n[z-a\n\\', 'build/a': '', 'p/.gitignore': '!build/', 'p/build/a': '' };
  assert.deepEqual(pathsOf(await treeOf(folder(files))), ['.gitignore', 'p/.gitignore', 'p/build/a']);
});

test('every form of the index gives tracked files and their execute bits', withGit, async () => {
  const forms = [['--index-version=2'], ['--index-version=4'], ['--split-index'], ['--skip-worktree', 'p/run.sh']];
  for (const [flags, form] of [...forms.map((form) => [[], form]), [['--object-format=sha256'], ['--refresh']]]) {
    const root = repository(
      { 'p/dist/é.js': '', 'p/run.sh': executable(''), 'p/node_modules/m/i.js': '', z: '' },
      ...flags,
    );
    git(root, 'update-index', ...form);
    writeFiles(root, {
      '.gitignore': 'dist',
      'p/dist/new.js': '',
      'p/node_modules/n/i.js': '',
      'p/new.sh': executable(''),
    });
    chmodSync(join(root, 'p/run.sh'), 0o644);
    const tree = await treeOf(join(root, 'p'));
    assert.deepEqual(pathsOf(tree), ['dist/é.js', 'new.sh', 'node_modules/m/i.js', 'run.sh'], form[0]);
    assert.deepEqual(
      tree.files.map((file) => file.executable),
      [false, true, false, true],
    );
    assert.ok(tree.below('dist').leftOut('new.js') && !tree.leftOut('dist/NEW.js') && !tree.leftOut('run.sh'));
  }
});

test('a damaged index is refused, or loses no file that is not ignored', withGit, async () => {
  const root = repository({ 'a/b.js': '', 'a/c.js': '', d: '' });
  const indexes = ['2', '4'].map((version) => {
    git(root, 'update-index', `--index-version=${version}`);
    return readFileSync(join(root, '.git/index'));
  });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...indexes), fc.nat(), fc.nat(255), fc.nat(3), async (whole, at, byte, cut) => {
      const index = Buffer.from(whole.subarray(0, whole.length - cut));
      index[at % index.length] = byte;
      writeFiles(root, { '.git/index': index });
      const result = await treeOf(root).then(pathsOf, (error) => error.code);
      assert.deepEqual(result, cut > 0 || result === 'malformed' ? 'malformed' : ['a/b.js', 'a/c.js', 'd']);
    }),
    { seed: 4, numRuns: 200 },
  );
});

test('a folder that its repository ignores is judged by its own ignore files', withGit, async () => {
  const root = repository({ '.gitignore': 'out\n*.js', 'out/p/a.js': '', 'out/p/b': '', 'out/p/.gitignore': 'b' });
  assert.deepEqual(pathsOf(await treeOf(join(root, 'out/p'))), ['.gitignore', 'a.js']);
});

test('with no repository, what is left out is named, and what a host would load is told apart', withGit, async () => {
  const loaded = ['.mcp.json', 'hooks/.gitignore', 'hooks/hooks.json', 'skills/hidden', 'skills/node_modules'];
  const others = ['.env', '.venv', 'dist', 'node_modules', 'skills/a/__pycache__'];
  const files = {
    '.gitignore': '.env\n.venv\ndist\n.mcp.json\nhidden\n__pycache__',
    'hooks/.gitignore': '*',
    ...Object.fromEntries(
      ['.env', '.mcp.json', '.venv/a', 'dist/hooks/a.js', 'hooks/hooks.json', 'node_modules/m/i.js']
        .concat(['a', 'a/__pycache__', 'hidden', 'node_modules'].map((name) => `skills/${name}/SKILL.md`))
        .map((path) => [path, '']),
    ),
  };
  const untracked = writeFiles(
    repository({ other: '' }),
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`p/${path}`, text])),
  );
  const empty = folder(files);
  git(empty, 'init', '-q');
  for (const root of [folder(files), join(untracked, 'p'), empty]) {
    const { tree, unscanned } = await open(root);
    assert.deepEqual(pathsOf(tree), ['.gitignore', 'skills/a/SKILL.md']);
    assert.deepEqual(unscanned, [...loaded, ...others].sort());
    assert.deepEqual(unscanned.filter(isLoadedByHosts), loaded);
  }
  assert.equal((await open(repository(files))).unscanned, undefined);
});

test('a pattern of any length is no crash', async () => {
  for (const unit of ['a', '?', '[ab]', 'a/', '*a', '\\']) {
    for (const length of [4096, 60_000, 100_000]) {
      const line = unit.repeat(length / unit.length);
      const text = `${line}\nb`;
      const files = { 'package.json': {}, '.gitignore': text, '.mcpbignore': text, a: '', b: '' };
      const source = await open(folder(files));
      assert.deepEqual(pathsOf(source.tree), ['.gitignore', '.mcpbignore', 'a', 'package.json']);
      assert.deepEqual(pathsOf(source.bundled('')), ['a', 'package.json']);
      const packed = await source.packed('');
      if (length > 65_536) assert.throws(() => packed.read('.gitignore'), { message: /pattern in it is too long/ });
      const listed = await (await open(folder({ 'package.json': { files: [line] }, a: '' }))).packed('');
      if (length > 65_536) assert.throws(() => listed.read('package.json'), { message: /pattern in it is too long/ });
    }
  }
});

const anyBytes = { skip: withGit.skip || (process.platform !== 'linux' && 'only Linux allows such names') };

test('names that are not UTF-8 are read, and kept apart', anyBytes, async () => {
  const root = repository({ 'package.json': {} });
  const at = (name) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')]);
  mkdirSync(at('d\xe9'));
  for (const name of ['a\xe8', 'a\xe9', 'd\xe9/b']) writeFileSync(at(name), name);
  writeFiles(commit(root), { '.gitignore': '*' });
  const source = await open(root);
  assert.deepEqual(pathsOf(source.tree), ['a%E8', 'a%E9', 'd%E9/b', 'package.json']);
  assert.deepEqual([textIn(source.tree, 'a%E8'), textIn(source.tree, 'd%E9/b')], ['a\xe8', 'd\xe9/b']);
  const digest = async () => (await stageInPlace({ cwd: root }, context)).staged.digest();
  const before = await digest();
  writeFileSync(at('d\xe9/b'), 'changed');
  assert.notEqual(await digest(), before);
  rmSync(join(root, '.gitignore'));
  const packed = await source.packed('');
  assert.throws(() => packed.read('a\ufffd'), { message: /its name is not UTF-8/ });
  writeFiles(root, { 'a%E9': '' });
  await assert.rejects(open(root), { code: 'unreadable', message: /a%E9/ });
});

test('too few file descriptors is an error, not an absent file', needs('sh'), () => {
  const script = `
    import { openSync } from 'node:fs';
    import { gitTags, openSource } from '${new URL('../src/index.ts', import.meta.url)}';
    const root = ${JSON.stringify(folder({ '.git/HEAD': '', '.git/refs/tags/v1': '', a: '' }))};
    const { stdout } = process;
    try { for (;;) openSync('/dev/null'); } catch {}
    for (const look of [() => openSource(root, { cwd: root, env: {} }), async () => gitTags(root)])
      stdout.write(await look().then(String, (error) => error.message + ';'));`;
  const command = 'ulimit -n 256 && exec "$0" --import tsx --input-type=module -e "$1"';
  const output = execFileSync('sh', ['-c', command, process.execPath, script], { encoding: 'utf8' });
  assert.equal(output, 'Too many files are open;'.repeat(2));
});

test('links resolve as the system resolves them, and never out of the snapshot', async () => {
  const target = fc.array(fc.constantFrom('..', '.', 'a', 'b', 'f', 'x', 'y'), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(target, target, target, async (x, y, asked) => {
      const root = folder({ 'a/f': '', 'a/b/f': '', x: symlink(x.join('/')), 'a/y': symlink(y.join('/')) });
      const path = `${root}/${asked.join('/')}`;
      const real = existsSync(path) ? relative(root, realpathSync.native(path)) : '..';
      assert.equal((await treeOf(root)).resolve(asked.join('/')), real.startsWith('..') ? undefined : real);
    }),
    { seed: 3, numRuns: 150 },
  );
  const tree = memorySnapshot({ 'p/up': { linkTarget: '../f' }, f: 'text', loop: { linkTarget: 'loop' } });
  assert.equal(textIn(tree, 'p/up'), 'text');
  assert.throws(() => tree.below('p').read('up'), { code: 'unreadable', message: /^up: .*leads out/ });
  assert.throws(() => tree.read('loop'), { code: 'unreadable', message: /loops/ });
});

test('a FIFO is listed and never waited for', needs('mkfifo'), async () => {
  const root = folder({ 'package.json': {} });
  execFileSync('mkfifo', ['.gitignore', 'x.tgz'], { cwd: root });
  const source = await open(root);
  assert.throws(() => source.tree.read('x.tgz'), { message: 'x.tgz: not a regular file' });
  assert.equal((await source.packed('')).entry('.gitignore').kind, 'other');
  await assert.rejects(open(join(root, 'x.tgz')), { code: 'unreadable' });
});

test('a missing target and folders past the limit are named', async () => {
  await assert.rejects(open('notes-mcp'), { code: 'no-target', hint: /npm:notes-mcp/ });
  await assert.rejects(open(folder({ [`${'d/'.repeat(130)}f`]: '' })), { code: 'limit', message: /128/ });
});

test("the packed files are npm's own list", needs('npm'), async () => {
  const root = folder({
    'package.json': {
      name: 'a',
      version: '1.0.0',
      bin: './cli.js',
      files: ['dist', '!dist/*.map'],
      dependencies: { b: '1' },
      bundleDependencies: true,
    },
    '.gitignore': 'dist',
    ...Object.fromEntries(
      ['cli.js', 'dist/a.js', 'dist/a.map', 'dist/.env', 'src/a.ts', 'README.md', '.npmrc'].map((name) => [name, '']),
    ),
    'dist/link.js': symlink('a.js'),
    'node_modules/b/package.json': { name: 'b', version: '1.0.0', dependencies: { c: '1' } },
    'node_modules/c/package.json': { name: 'c', version: '1.0.0' },
    'node_modules/d/package.json': { name: 'd', version: '1.0.0' },
  });
  const output = execFileSync('npm', ['pack', '--dry-run', '--json'], {
    cwd: root,
    env: npmEnv('http://127.0.0.1:1/'),
  });
  const expected = Object.values(JSON.parse(output))[0].files.map(({ path }) => path);
  assert.deepEqual(pathsOf(await (await open(root)).packed('')), expected.sort());
});

test('a manifest of the wrong types is still listed', async () => {
  const root = folder({
    'package.json': { files: [1, null], bin: 3, bundleDependencies: ['../..'], directories: null },
  });
  assert.deepEqual(pathsOf(await (await open(root)).packed('')), ['package.json']);
});

test('a member of a pnpm workspace is packed as pnpm would publish it', async () => {
  const dependencies = {
    b: 'workspace:^',
    alias: 'workspace:b@*',
    zod: 'catalog:',
    ajv: 'catalog:old',
    gone: 'workspace:*',
  };
  const root = folder({
    'pnpm-workspace.yaml': 'packages: [packages/*]\ncatalog: {zod: ^4.0.0}\ncatalogs: {old: {ajv: ^6.0.0}}',
    'packages/a/package.json': { name: 'a', bin: 'src/a.ts', publishConfig: { bin: 'dist/a.js' }, dependencies },
    'packages/b/package.json': { name: 'b', version: '1.2.0' },
  });
  const packed = JSON.parse(textIn(await (await open(join(root, 'packages/a'))).packed(''), 'package.json'));
  assert.equal(packed.bin, 'dist/a.js');
  assert.deepEqual(packed.dependencies, {
    b: '^1.2.0',
    alias: 'npm:b@1.2.0',
    zod: '^4.0.0',
    ajv: '^6.0.0',
    gone: 'workspace:*',
  });
});

test('publishConfig is applied as each package manager applies it', async () => {
  const publishConfig = { bin: 'out/a.js', engines: { node: '22' } };
  const packedWith = async (more, files) => {
    const manifest = { name: 'a', bin: 'a.ts', files: [], publishConfig, ...more };
    const packed = await (
      await open(folder({ 'package.json': manifest, 'a.ts': '', 'out/a.js': '', ...files }))
    ).packed('');
    const { bin, engines } = JSON.parse(textIn(packed, 'package.json'));
    return [bin, engines?.node, pathsOf(packed).filter((path) => /a\.[jt]s$/.test(path))];
  };
  const asWritten = ['a.ts', undefined, ['a.ts']];
  const built = { 'pnpm-lock.yaml': '', 'out/package.json': { name: 'a', bin: 'a.js' } };
  const cases = [
    [{}, {}, asWritten],
    [{}, { 'pnpm-lock.yaml': '' }, ['out/a.js', '22', ['out/a.js']]],
    [{ packageManager: 'pnpm@10.0.0' }, {}, ['out/a.js', '22', ['out/a.js']]],
    [{ packageManager: 'npm@11.0.0' }, { 'pnpm-lock.yaml': '' }, asWritten],
    [{}, { 'yarn.lock': '# Yarn\n\n__metadata:\n  version: 8\n' }, ['out/a.js', undefined, ['out/a.js']]],
    [{ workspaces: ['*'] }, { 'yarn.lock': '# yarn lockfile v1\n' }, asWritten],
    [{ packageManager: 'yarn@1.22.22' }, { '.yarnrc.yml': '' }, asWritten],
    [{ workspaces: ['*'] }, { 'bun.lock': '' }, asWritten],
    [{ publishConfig: { directory: 'out' } }, built, ['a.js', undefined, ['a.js']]],
    [{ publishConfig: { directory: 'unbuilt' } }, built, asWritten],
    [{ publishConfig: { directory: join(folder(built), 'out') } }, built, asWritten],
  ];
  for (const [more, files, expected] of cases)
    assert.deepEqual(await packedWith(more, files), expected, JSON.stringify([more, files]));
});

// The expected lists are those of npm 12.2.
test('npm 12 reads "files" as globs from the root, and the files are listed again only where that can matter', async () => {
  const names = ['tools.js', 'dist/a.js', 'dist/tools.js', 'dist/.env', 'dist-x/b.js', 'npm-shrinkwrap.json'];
  const dist = ['dist/.env', 'dist/a.js', 'dist/tools.js'];
  const cases = [
    [['dist', '!.env'], dist],
    [['tools.js'], ['dist/a.js', 'tools.js']],
    [['dist-*'], ['dist-x/b.js', 'dist/a.js']],
    [['./dist/', 'npm-shrinkwrap.json'], dist],
    [undefined, ['dist-x/b.js', ...dist, 'tools.js']],
    [['./dist/', 'tools.js'], undefined],
  ];
  for (const [files, expected] of cases) {
    const manifest = { name: 'a', bin: 'dist/a.js', files };
    const source = await open(
      folder({ 'package.json': manifest, ...Object.fromEntries(names.map((name) => [name, ''])) }),
    );
    const packed = await source.packedByNpm12('', await source.packed(''));
    assert.deepEqual(packed && pathsOf(packed).filter((path) => path !== 'package.json'), expected, String(files));
  }
});

test('a bundle takes ignored builds and modules, less .mcpbignore', async () => {
  const files = {
    '.gitignore': 'dist',
    '.mcpbignore': 'src',
    'dist/a.js': '',
    'src/a.ts': '',
    '.env': '',
    'node_modules/m/i.js': '',
  };
  assert.deepEqual(pathsOf((await open(folder(files))).bundled('')), ['dist/a.js', 'node_modules/m/i.js']);
});

test('the tags at HEAD agree with git, however they are stored', withGit, () => {
  assert.equal(gitTags(folder(), env), undefined);
  const root = repository({ 'p/a': '' });
  assert.deepEqual(gitTags(root, env), []);
  git(root, 'tag', '-am', 'Old', 'v0');
  git(root, 'tag', 'old');
  commit(root);
  git(root, 'tag', 'v1');
  git(root, 'tag', '-am', 'New', '@scope/p@1.0.0');
  for (const step of [['status'], ['repack', '-adq'], ['pack-refs', '--all'], ['checkout', '-q', '--detach']]) {
    git(root, ...step);
    assert.deepEqual(gitTags(join(root, 'p'), env), ['@scope/p@1.0.0', 'v1'], step[0]);
  }
  const linked = join(folder(), 'linked');
  git(root, 'worktree', 'add', '-q', linked, 'v0');
  assert.deepEqual(gitTags(linked, env), ['old', 'v0']);
});

test('git state and changes cover committed, edited and new files', withGit, async () => {
  const root = repository({ 'p/plugin.json': '{"version":"1"}', 'p/a.md': '', 'q/a.md': '', 'pp/a': '' });
  git(root, 'tag', 'v1');
  const commitId = git(root, 'rev-parse', 'HEAD').trim();
  assert.deepEqual(await gitState(join(root, 'p'), context), { root, commit: commitId, tags: ['v1'], dirty: [] });
  commit(writeFiles(root, { 'p/plugin.json': '{"version":"2"}', 'pp/a': 'new' }));
  writeFiles(root, { 'p/a.md': 'edited', 'p/new dir/é.json': '{}' });
  assert.deepEqual((await gitState(root, context)).dirty, ['p/a.md', 'p/new dir/é.json']);
  const changes = await changesSince(root, 'v1', context);
  const before = new Map([['plugin.json', '{"version":"1"}']]);
  assert.deepEqual(changes.below(join(root, 'p')), {
    ref: 'v1',
    changed: ['a.md', 'new dir/é.json', 'plugin.json'],
    before,
  });
  assert.deepEqual(changes.below(join(root, 'q')).changed, []);
  for (const ref of ['v9', '--all']) await assert.rejects(changesSince(root, ref, context), { code: 'usage' });
  assert.equal(await gitState(folder(), context), undefined);
});

test("a repository's own configuration runs nothing and redirects nothing", withGit, async () => {
  const root = repository({ '.gitattributes': '* filter=a.b diff=d', 'a.json': '1', 'b.json': '1' });
  const log = join(folder({ log: '' }), 'log');
  const hook = executable(`#!/bin/sh\necho "$0" >> ${log}\ncat`);
  writeFiles(root, { '.git/note': hook, '.git/hooks/post-index-change': hook, 'a.json': '2' });
  utimesSync(join(root, 'b.json'), 1, 1);
  for (const key of ['core.fsmonitor', 'core.pager', 'filter.a.b.clean', 'diff.d.textconv', 'diff.external']) {
    git(root, 'config', key, join(root, '.git/note'));
  }
  git(root, 'config', 'filter.a.b.required', 'true');
  git(root, 'config', 'core.worktree', folder());
  assert.deepEqual((await gitState(root, context)).dirty, ['a.json']);
  assert.deepEqual((await changesSince(root, 'HEAD', context)).below(root).changed, ['a.json']);
  assert.equal(readFileSync(log, 'utf8'), '');
  git(root, `--work-tree=${root}`, '-c', 'core.fsmonitor=false', 'status');
  assert.notEqual(readFileSync(log, 'utf8'), '', 'plain git does run them');
});
