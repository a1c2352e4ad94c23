import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder } from '@plugproof/testkit';
import fc from 'fast-check';
import semver from 'semver';
import { sync } from '../src/sync.ts';

const text = (root, file) => readFileSync(join(root, file), 'utf8');

/** One package in every kind of file. Each `v(n)` is a version of it; `9.9.9` belongs to something else. */
const repository = (v, indent = 2) => {
  const json = (value) => `${JSON.stringify(value, null, indent)}\n`;
  return {
    'notes/package.json': json({
      name: 'notes',
      description: 'é 9.9.9',
      version: v(0),
      dependencies: { zod: '9.9.9' },
    }),
    'notes/package-lock.json': json({
      version: v(1),
      packages: { '': { version: v(2) }, 'node_modules/zod': { version: '9.9.9' } },
    }),
    'notes/pyproject.toml': `[tool.other]\nversion = "9.9.9"\n[project]\nname = "notes"\nversion = '${v(3)}' # ours\n`,
    'notes/.claude-plugin/plugin.json': json({ name: 'notes', version: v(4) }),
    'notes/.codex-plugin/plugin.json': json({ name: 'notes', version: v(5) }),
    'notes/.mcp.json': json({
      mcpServers: {
        a: { command: 'npx', args: ['-y', `notes@${v(6)}`] },
        b: { command: 'npx', args: ['other@9.9.9'] },
      },
    }),
    'notes/server.json': json({
      name: 'io.github.acme/notes',
      version: v(7),
      packages: [
        { registryType: 'npm', identifier: 'notes', version: v(8) },
        { registryType: 'oci', identifier: `ghcr.io/acme/notes:v${v(9)}` },
        { registryType: 'npm', identifier: 'other', version: '9.9.9' },
      ],
    }),
    '.claude-plugin/marketplace.json': json({
      name: 'market',
      owner: { name: 'Acme' },
      version: '9.9.9',
      plugins: [{ name: 'notes', source: './notes', version: v(10) }],
    }),
  };
};

test('only versions change, none goes down unasked, and a second run changes nothing', async () => {
  const version = fc
    .tuple(fc.integer({ min: 1, max: 120 }), fc.nat(12), fc.nat(3), fc.constantFrom('', '', '-rc.1'))
    .map(([major, minor, patch, pre]) => `${major}.${minor}.${patch}${pre}`);
  const layout = fc.record({
    indent: fc.constantFrom(0, 2, 4, '\t'),
    eol: fc.constantFrom('\n', '\r\n'),
    bom: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(version, { minLength: 11, maxLength: 11 }),
      fc.option(version, { nil: undefined }),
      layout,
      async (versions, to, { indent, eol, bom }) => {
        const saved = (v) =>
          Object.entries(repository(v, indent)).map(([file, content]) => [
            file,
            (bom && /package|claude-plugin/.test(file) ? '\ufeff' : '') + content.replaceAll('\n', eol),
          ]);
        const cwd = folder(Object.fromEntries(saved((index) => versions[index])));
        const moved = (index) => to ?? (semver.gt(versions[index], versions[0]) ? versions[index] : versions[0]);
        await sync({ cwd, to, write: true });
        for (const [file, expected] of saved(moved)) assert.equal(text(cwd, file), expected, file);
        const again = await sync({ cwd, to, write: true });
        assert.deepEqual([again.files, again.written], [[], false]);
      },
    ),
    { seed: 7, numRuns: 30 },
  );
});

test('without write it only shows the lines', async () => {
  const files = repository((index) => (index === 4 ? '1.0.0' : '1.1.0'));
  const cwd = folder(files);
  const { files: shown, written } = await sync({ cwd });
  const file = 'notes/.claude-plugin/plugin.json';
  assert.deepEqual(shown, [
    { file, lines: [{ line: 3, before: '  "version": "1.0.0"', after: '  "version": "1.1.0"' }] },
  ]);
  assert.deepEqual([written, text(cwd, file)], [false, files[file]]);
});

test("a plugin's own folder is enough to move its marketplace entry", async () => {
  const cwd = folder({ ...repository(() => '1.1.0'), '.git/HEAD': 'ref: refs/heads/main\n' });
  await sync({ cwd, dir: 'notes', to: '2.0.0', write: true });
  assert.equal(JSON.parse(text(cwd, '.claude-plugin/marketplace.json')).plugins[0].version, '2.0.0');
});

test('the changelog is left to a person', async () => {
  const cwd = folder({ ...repository(() => '1.1.0'), 'notes/CHANGELOG.md': '## 1.1.0\n' });
  const { manual } = await sync({ cwd, to: 'v1.2.0', write: true });
  assert.deepEqual(
    manual.map(({ file, from, to }) => [file, from, to]),
    [['notes/CHANGELOG.md', '1.1.0', '1.2.0']],
  );
  assert.equal(text(cwd, 'notes/CHANGELOG.md'), '## 1.1.0\n');
});

test('refuses a range, one version for several packages, and a broken file', async () => {
  const files = repository(() => '1.1.0');
  await assert.rejects(sync({ cwd: folder(files), to: '^2.0.0' }), { code: 'usage' });
  const two = folder({ ...files, 'other/.codex-plugin/plugin.json': { name: 'other', version: '3.0.0' } });
  await assert.rejects(sync({ cwd: two, to: '2.0.0' }), { code: 'usage', message: /holds 2 packages/ });
  for (const file of ['notes/package-lock.json', 'notes/.codex-plugin/plugin.json', 'notes/package.json']) {
    const cwd = folder({ ...files, [file]: '{' });
    await assert.rejects(sync({ cwd, to: '2.0.0', write: true }), { code: 'malformed', message: new RegExp(file) });
    assert.equal(text(cwd, 'notes/server.json'), files['notes/server.json']);
  }
});

/** The changed lines of a run, by file. */
const moved = async (files, options) =>
  Object.fromEntries(
    (await sync({ cwd: folder(files), to: '2.0.0', ...options })).files.map(({ file, lines }) => [
      file,
      lines.map(({ after }) => after.trim()).join('\n'),
    ]),
  );
const pyproject = (rest) =>
  `[project]\nname = "notes-mcp"\ndependencies = ["mcp"]\nscripts.notes = "notes:main"\n${rest}\n`;
const plugin = (dir, name, version = '1.1.0') => ({ [`${dir}.claude-plugin/plugin.json`]: { name, version } });
const server = (dir, name, version = '1.1.0') => ({
  [`${dir}package.json`]: { name, version, bin: 'a.js', keywords: ['mcp'] },
});

test("a Python version in source moves, but not a fallback or another project's", async () => {
  assert.deepEqual(
    await moved({
      'pyproject.toml': pyproject('version = "1.1.0"'),
      'src/version.py': "__version__: str = '1.0.0'  # ours\r\n",
      'src/notes/__init__.py': 'try:\n    pass\nexcept Exception:\n    __version__ = "1.1.0"\n',
      'src/notes/main.py': 'app = FastMCP(name("a"), version="1.1.0")\napi = Client(version="1.1.0")\n',
      'src/six/__init__.py': '__version__ = "1.1.0"\n',
    }),
    {
      'pyproject.toml': 'version = "2.0.0"',
      'src/notes/main.py': 'app = FastMCP(name("a"), version="2.0.0")',
      'src/version.py': "__version__: str = '2.0.0'  # ours",
    },
  );
  for (const [table, file, line] of [
    ['[tool.hatch.version]\npath = "lib/v.py"', 'lib/v.py', 'VERSION = "#"'],
    ['[tool.pdm.version]\nsource = "file"\npath = "notes/v.py"', 'notes/v.py', '__version__ = "#"'],
    ['[tool.setuptools.dynamic]\nversion = { attr = "notes.v.V" }', 'src/notes/v.py', 'V = "#"'],
    ['[tool.setuptools.dynamic]\nreadme = { file = ["README"] }\nversion = { file = "V" }', 'V', '#'],
    ['[build-system]\nrequires = ["flit_core"]', 'notes/__init__.py', '__version__ = "#"'],
  ]) {
    const files = {
      'pyproject.toml': pyproject(`dynamic = ["version"]\n${table}`),
      [file]: `${line.replace('#', '1.1.0')}\n`,
    };
    assert.deepEqual(await moved(files), { [file]: line.replace('#', '2.0.0') }, table);
  }
});

test("a member moves in its workspace's uv.lock and in release-please's manifest", async () => {
  const entry = (name) => `[[package]]\nname = "${name}-mcp"\nversion = "1.1.0"\nsource = { editable = "${name}" }\n`;
  const files = {
    'notes/pyproject.toml': pyproject('version = "1.1.0"'),
    'uv.lock': entry('other') + entry('notes'),
    '.release-please-manifest.json': { other: '1.1.0', notes: '1.0.0' },
  };
  assert.deepEqual(await moved(files, { dir: 'notes' }), {
    '.release-please-manifest.json': '"notes": "2.0.0"',
    'notes/pyproject.toml': 'version = "2.0.0"',
    'uv.lock': 'version = "2.0.0"',
  });
  assert.deepEqual(await moved(files, { to: undefined }), {});
});

test("release-please's extra files and other hosts' manifests move, where they have the version", async () => {
  const json = (jsonpath) => ({ type: 'json', path: 'list.json', jsonpath });
  const extra = ['v.ts', 'absent.ts', json("$.items[0]['pin']"), json('$.own'), json('$..version')];
  const files = {
    ...plugin('', 'notes'),
    '.kimi-plugin/plugin.json': { version: '1.1.0' },
    '.grok-plugin/plugin.json': { version: '11.1.0' },
    'release-please-config.json': { packages: { '.': { 'extra-files': extra } } },
    'list.json': { items: [{ pin: 'notes@1.1.0' }], own: '3.0.0' },
    'v.ts': `a = '1.1.0' // x-release-please-version\r\nb = '1.1.0'\r\n// x-release-please-start-version\r\nc = '1.1.0'\r\n// x-release-please-end\r\nd = '1.1.0'`,
  };
  assert.deepEqual(await moved(files), {
    '.claude-plugin/plugin.json': '"version": "2.0.0"',
    '.kimi-plugin/plugin.json': '"version": "2.0.0"',
    'list.json': '"pin": "notes@2.0.0"',
    'v.ts': "a = '2.0.0' // x-release-please-version\nc = '2.0.0'",
  });
});

test('versionFiles names further places, and one that holds no version is an error', async () => {
  const files = (...versionFiles) => ({
    ...server('a/', 'a'),
    ...server('b/', 'b', '3.0.0'),
    'a/README.md': 'Install a@1.1.0. It needs c 11.1.0 and d 1.1.0.1.\n',
    'a/v.ts': "const VERSION = '0.9.0';\nconst OTHER = '1.1.0';\n",
    'chart.json': { image: 'a:1.0.0' },
    'plugproof.config.json': { versionFiles: ['a/README.md'], packages: { a: { versionFiles } } },
  });
  const named = files({ path: 'v.ts', pattern: "VERSION = '{version}'" }, { path: '../chart.json', pointer: '/image' });
  assert.deepEqual(await moved(named, { dir: 'a' }), {
    'a/README.md': 'Install a@2.0.0. It needs c 11.1.0 and d 1.1.0.1.',
    'a/package.json': '"version": "2.0.0",',
    'a/v.ts': "const VERSION = '2.0.0';",
    'chart.json': '"image": "a:2.0.0"',
  });
  assert.deepEqual(Object.keys(await moved(named, { dir: 'b' })), ['b/package.json']);
  for (const [entry, message] of [
    ['gone.ts', /a\/gone\.ts is not a file/],
    ['../../x', /outside this project/],
    ['../chart.json', /does not state 1\.1\.0/],
    [{ path: 'v.ts', pattern: 'V: {version}' }, /nothing like/],
    [{ path: 'v.ts', pointer: '/a' }, /not JSON/],
    [{ path: 'v.ts', pattern: 'V = (.*)' }, /must be text with \{version\} in it/],
    [{ path: '..\\a\\package.json', pointer: '/name' }, /a\/package\.json has no version at/],
  ])
    await assert.rejects(moved(files(entry), { dir: 'a' }), { code: 'config', message });
  const slip = { ...named, 'plugproof.config.json': { packages: { A: { versionFiles: ['v.ts'] } } } };
  await assert.rejects(moved(slip, { dir: 'a' }), { message: /"A" under "packages" matches no/ });
});

test('linked packages move in one run, and a fault elsewhere does not stop it', async () => {
  const pin = (dir) => ({ [`${dir}.mcp.json`]: { mcpServers: { a: { command: 'npx', args: ['a@1.1.0'] } } } });
  const cwd = folder({
    '.changeset/config.json': { fixed: [['a', 'fixed']] },
    ...server('a/', 'a'),
    ...server('fixed/', 'fixed', '1.0.0'),
    ...plugin('namesake/', 'a'),
    ...plugin('pinning/', 'b'),
    ...pin('pinning/'),
    ...plugin('apart/', 'a', '0.3.0'),
    ...pin('apart/'),
    ...plugin('by-chance/', 'c'),
    'broken/.claude-plugin/plugin.json': '{',
    'a/skills/x/SKILL.md': 'No front matter.\n',
  });
  const { files, manual } = await sync({ cwd, dir: 'a', to: '2.0.0' });
  assert.deepEqual(
    files.map(({ file }) => file),
    [
      'a/package.json',
      'fixed/package.json',
      'namesake/.claude-plugin/plugin.json',
      'pinning/.claude-plugin/plugin.json',
      'pinning/.mcp.json',
    ],
  );
  assert.deepEqual(
    manual.map(({ file }) => file),
    ['apart/.mcp.json'],
  );
});

test('blanks stay unless they are to be stamped', async () => {
  const files = { ...server('', 'a'), ...plugin('', 'a', '') };
  assert.deepEqual(Object.keys(await moved(files)), ['package.json']);
  assert.equal((await moved(files, { stamp: true }))['.claude-plugin/plugin.json'], '"version": "2.0.0"');
  const bundle = (version) => `https://github.com/acme/b/releases/download/v${version}/b-${version}.mcpb`;
  const entry = (version) => ({
    name: 'io.github.acme/a',
    version,
    packages: [{ registryType: 'mcpb', identifier: bundle(version) }],
  });
  assert.deepEqual(await moved({ 'server.json': JSON.stringify(entry('${VERSION}')) }, { stamp: true }), {
    'server.json': JSON.stringify(entry('2.0.0')),
  });
  await assert.rejects(moved(server('', 'a', '0.0.0-development')), { code: 'usage', hint: /--stamp/ });
});
