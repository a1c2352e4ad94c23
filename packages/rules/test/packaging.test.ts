import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { executable, folder, needs, symlink } from '@plugproof/testkit';
import { tarballOf } from '@plugproof/testkit/registry';
import { findingsOf, targetsOf, testRule } from '@plugproof/testkit/rules';
import fc from 'fast-check';
import { rawZip } from '../../artifact/test/support.ts';
import { staticRules } from '../src/catalog.ts';
import { dependenciesRules } from '../src/dependencies/index.ts';
import { importsOf } from '../src/packaging/code/imports.ts';
import { firstLine } from '../src/packaging/code/started.ts';
import { packagingRules } from '../src/packaging/index.ts';
import { failureOf } from '../src/stops-server.ts';

const rules = [...packagingRules, ...dependenciesRules];
const rule = (name) => rules.find(({ id }) => id.endsWith(`/${name}`));
const SDK = { '@modelcontextprotocol/sdk': '^1.20.0' };

const npm = (code = '', manifest = {}, files = {}) => ({
  'package.json': {
    name: 'notes',
    version: '1.0.0',
    type: 'module',
    keywords: ['mcp'],
    bin: 'dist/cli.js',
    files: ['dist'],
    ...manifest,
  },
  'dist/cli.js': `#!/usr/bin/env node\n${code}`,
  ...files,
});
const claude = (files) => ({ '.claude-plugin/plugin.json': { name: 'notes' }, ...files });
const served = (code, files = {}, command = 'node') =>
  claude({
    '.mcp.json': { mcpServers: { notes: { command, args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'] } } },
    'server.mjs': code,
    ...files,
  });
const hooked = (command, script, files = {}) =>
  claude({
    'hooks/hooks.json': {
      hooks: {
        SessionStart: [{ hooks: [{ type: 'command', command: `${command} "\${CLAUDE_PLUGIN_ROOT}/hooks/run"` }] }],
      },
    },
    'hooks/run': executable(script),
    ...files,
  });
const summary = (findings) => findings.map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);

testRule(rule('missing-bin'), {
  passes: [npm('', { files: [], bin: { a: './dist/cli.js' } }, { '.gitignore': 'dist' })],
  fails: [
    {
      files: npm('', { bin: { notes: 'out/a.js', b: 'out/b.js' } }),
      at: '/bin/notes',
      message: /does not exist/,
    },
    { files: npm('', { bin: 'dist/CLI.js' }), message: /is spelt dist\/cli\.js/ },
    { files: npm('', { bin: 'cli.js' }, { 'cli.js': symlink('dist/cli.js') }), message: /symbolic link/ },
  ],
});

testRule(rule('no-shebang'), {
  passes: [npm(), npm('', {}, { 'dist/cli.js': '\x7fELF' })],
  fails: [
    { files: npm('', {}, { 'dist/cli.js': "import 'node:fs';" }), file: 'dist/cli.js', line: 1, severity: 'error' },
    { files: npm('', { bin: { setup: 'dist/a.js', notes: 'dist/cli.js' } }, { 'dist/a.js': '' }), severity: 'warning' },
    { files: npm('', {}, { 'dist/cli.js': '\ufeff#!/usr/bin/env node\n' }), message: /byte-order mark/ },
  ],
});

testRule(rule('crlf-shebang'), {
  passes: [npm('a;\r\n'), hooked('', '#!/bin/sh\n'), hooked('node', '#!/usr/bin/env node\r\n')],
  fails: [
    { files: npm('', {}, { 'dist/cli.js': '#!/usr/bin/env node\r\n' }), file: 'dist/cli.js' },
    { files: hooked('', '#!/usr/bin/env python3\r\n'), file: 'hooks/run' },
    { files: hooked('bash', 'set -e\r\n') },
  ],
});

test('a CRLF bin is only a warning in a tarball, since npm mends it as it installs', async () => {
  const tarball = await tarballOf(npm('', {}, { 'dist/cli.js': '#!/usr/bin/env node\r\n' }));
  const findings = await findingsOf([rule('crlf-shebang')], { 'a.tgz': tarball }, { target: 'a.tgz' });
  assert.deepEqual(
    findings.map(({ severity }) => severity),
    ['warning'],
  );
});

const cloned = (attributes) => hooked('', '#!/bin/bash\n', { '.git/HEAD': '', '.gitattributes': attributes });
testRule(rule('line-endings'), {
  passes: [cloned('* text=auto eol=lf'), cloned('hooks/** eol=lf'), cloned('run -text'), hooked('', '#!/bin/bash\n')],
  fails: [{ files: cloned('*.sh eol=lf\n* text=auto'), severity: 'warning' }],
});

testRule(rule('missing-import'), {
  passes: [
    npm(
      "import './a.js'; import d from './d.json' with { type: 'json' };",
      {},
      { 'dist/a.js': "import './cli.js'", 'dist/d.json': {} },
    ),
    npm(
      "require('./lib'); require('../package'); require('./m')",
      {},
      { 'dist/lib/index.js': '', 'dist/m/package.json': { main: 'x' }, 'dist/m/x.js': '' },
    ),
    served("import './types'", {}, 'bun'),
  ],
  fails: [
    {
      files: npm(
        "import './a.js'",
        {},
        { 'dist/a.js': "\nimport '../data/a.js'; import '../data/b.js'", 'data/a.js': '' },
      ),
      file: 'dist/a.js',
      line: 2,
      fix: 'Add "data" to "files" in package.json.',
    },
    { files: npm("import './a'", {}, { 'dist/a.js': '' }), fix: 'Write ./a.js.' },
    {
      files: npm(
        "import 'dl'",
        { dependencies: { dl: '1.0.0' }, bundleDependencies: ['dl'] },
        {
          'node_modules/dl/package.json': { name: 'dl', version: '1.0.0', scripts: { install: 'node get.js' } },
          'node_modules/dl/index.js': "require('./got.js')",
        },
      ),
      severity: 'warning',
    },
    { files: served("import './build/a.js'", { '.gitignore': 'build', 'build/a.js': '' }), message: /ignored by git/ },
    { files: served("import '../shared/a.js'"), message: /outside the package/ },
  ],
});

const lock = (entry) => ({
  'package-lock.json': { packages: { 'node_modules/other': {}, 'node_modules/left': entry } },
});
const other = { dependencies: { other: '^1.0.0' } };
testRule(rule('undeclared-import'), {
  passes: [
    npm("import 'fs/promises'; import 'node:sqlite'; import '#own'; import 'notes/x'; import '@a/b/c'", {
      optionalDependencies: { '@a/b': '1' },
    }),
    npm("try { require('left') } catch {}", {}, { 'dist/unused.js': "import 'left'" }),
  ],
  fails: [
    {
      files: npm("import 'left'", { ...other, devDependencies: { left: '1' } }),
      severity: 'error',
      message: /devDependencies/,
      line: 2,
    },
    { files: npm("import 'left'; import 'left/x'", { dependencies: SDK }), severity: 'error' },
    { files: npm("import 'left'", other, lock({ dev: true })), severity: 'error' },
    { files: npm("import 'left'", other, lock({})), severity: 'warning' },
    { files: npm("import 'left'", other), severity: 'warning' },
    { files: npm("import 'zod'", { dependencies: SDK, devDependencies: { zod: '4' } }), severity: 'warning' },
  ],
});

const needsZod = { 'package.json': { dependencies: { zod: '^4.0.0' } } };
testRule(rule('uninstalled-modules'), {
  passes: [
    served("import 'node:fs'"),
    served("import 'zod'", { ...needsZod, 'package-lock.json': {} }),
    served("import 'zod'", {
      ...needsZod,
      'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'npm install' }] }] } },
    }),
  ],
  fails: [
    {
      files: served("import 'zod'; import 'ajv'", { ...needsZod, 'node_modules/zod/index.js': '' }),
      message: /zod, ajv/,
      hosts: ['claude-code'],
    },
    { files: hooked('node', "require('zod')"), file: 'hooks/run' },
  ],
});

const linked = { dependencies: { core: 'workspace:*' } };
const member = (top) => ({
  ...top,
  'a/package.json': npm('', linked)['package.json'],
  'b/package.json': { name: 'core', version: '1.0.0' },
});
testRule(rule('local-specifier'), {
  passes: [
    member({ 'pnpm-workspace.yaml': 'packages: ["*"]' }),
    member({ 'package.json': { workspaces: ['*'] }, 'yarn.lock': '' }),
    npm('', { devDependencies: linked.dependencies, dependencies: { own: 'file:./dist' } }),
  ],
  fails: [
    { files: npm('', linked), at: '/dependencies/core' },
    { files: member({ 'package.json': { workspaces: ['*'] } }), file: 'a/package.json' },
    { files: npm('', { dependencies: { a: 'file:../a', b: 'catalog:' } }), detail: ['b: catalog:'] },
  ],
});

const failedInstall = { reason: 'No matching version found for other@^1.0.0', detail: [], specs: ['other@^1.0.0'] };
testRule(rule('install-failed'), {
  passes: [npm()],
  fails: [{ files: npm('', other), facts: { failedInstall }, at: '/dependencies/other' }],
});

const value = ['k9Qz', '4Lm2', 'Xw7p'].join('');
const unlisted = (files) => npm('', { files: undefined }, files);
const key = `-----BEGIN ${'PRIVATE'} KEY-----\n${value.repeat(6)}`;
testRule(rule('secret-file'), {
  passes: [
    npm('', {}, { '.env': `API_KEY=${value}` }),
    unlisted({
      '.env': 'API_KEY=your-key-here\nTOKEN=\nPORT=300000',
      '.env.example': `API_KEY=${value}`,
      'test/a.pem': key,
      'ca.pem': 'a certificate',
    }),
    claude({
      '.npmrc': '//registry.example/:_authToken=${NPM_TOKEN}',
      '.gitignore': '.env',
      '.env': `API_KEY=${value}`,
    }),
  ],
  fails: [
    { files: unlisted({ '.env': 'API_KEY=dummy' }), message: /API_KEY$/ },
    { files: unlisted({ '.env': `API_KEY="${value}"` }), message: /API_KEY$/, snippet: undefined },
    { files: unlisted({ '.mcpregistry_github_token': value }), message: /publishing/ },
    {
      files: claude({
        '.npmrc': `//registry.example/:_authToken=${value}`,
        'keys/id_rsa': key,
        '.netrc': `password ${value}`,
      }),
      count: 3,
    },
  ],
});

testRule(rule('junk'), {
  passes: [claude({ 'coverage/SKILL.md': '', 'docs/sample.log': '', '.env': `API_KEY=${value}` })],
  fails: [
    {
      files: claude({ '.DS_Store': '', 's/__pycache__/a.pyc': '', 's/__pycache__/b.pyc': '' }),
      message: /^\.DS_Store, s\/__pycache__\/ should/,
    },
  ],
});

testRule(rule('symlink'), {
  passes: [claude({ 'AGENTS.md': '', 'CLAUDE.md': symlink('AGENTS.md'), out: symlink('../other') })],
  fails: [
    { files: claude({ 'lib/a': '', a: symlink('lib/a'), b: symlink('lib') }), message: /^a, b are/ },
    { files: claude({ loop: symlink('loop') }), message: /circle/ },
  ],
});

test('packaging/special-file', needs('mkfifo'), async () => {
  const target = folder(claude({}));
  assert.deepEqual(await findingsOf(rules, {}, { target }), []);
  execFileSync('mkfifo', ['pipe'], { cwd: target });
  assert.deepEqual(summary(await findingsOf(rules, {}, { target })), [
    'warning packaging/special-file: left out: pipe: not a regular file',
  ]);
});

const built = (source) =>
  npm('', {}, { 'dist/cli.js.map': { sources: ['../src/a.ts'], sourcesContent: ['one;\r\n'] }, 'src/a.ts': source });
testRule(rule('stale-build'), { passes: [built('one;\n')], fails: [{ files: built('two;\n'), file: 'src/a.ts' }] });

test('a bundle is followed into its modules', async () => {
  const server = {
    type: 'node',
    entry_point: 'index.mjs',
    mcp_config: { command: 'node', args: ['${__dirname}/index.mjs'] },
  };
  const check = async (changes) => {
    const files = {
      'manifest.json': JSON.stringify({
        manifest_version: '0.3',
        name: 'a',
        version: '1.0.0',
        description: 'A',
        author: { name: 'A' },
        server,
      }),
      'index.mjs': "import 'sdk/server.js'",
      'node_modules/sdk/package.json': JSON.stringify({
        exports: { './*': { require: './cjs/*', import: './esm/*' } },
      }),
      'node_modules/sdk/esm/server.js': "import 'zod'",
      'node_modules/zod/index.js': '',
      ...changes,
    };
    const entries = Object.entries(files).flatMap(([path, text]) => (text === null ? [] : { path, text }));
    return summary(await findingsOf(rules, { 'a.mcpb': rawZip(entries) }, { target: 'a.mcpb' })).join('\n');
  };
  assert.equal(await check({}), '');
  assert.match(
    await check({ 'node_modules/zod/index.js': null }),
    /^error packaging\/uninstalled-modules: .*zod, which the bundle lacks$/,
  );
  assert.match(
    await check({ 'node_modules/sdk/esm/server.js': null }),
    /^error packaging\/missing-import: .*sdk\/esm\/server\.js, which is not in the archive$/,
  );
  assert.match(await check({ 'node_modules/zod/build/a.node': '' }), /^warning packaging\/native-binary: .*a\.node$/);
});

test('one cause is one finding', async () => {
  const bare = { 'package.json': npm('', { dependencies: SDK })['package.json'] };
  assert.deepEqual(
    (await findingsOf(rules, bare)).map((found) => found.rule),
    ['packaging/missing-bin'],
  );
  const findings = await findingsOf(
    rules,
    { 'a.tgz': await tarballOf(npm('', linked)) },
    { target: 'a.tgz', facts: { failedInstall } },
  );
  // The rule reports both, and the gate folds the failed install into its cause.
  assert.deepEqual(
    failureOf('notes', findings, findings).causes.map((found) => found.rule),
    ['packaging/local-specifier'],
  );
});

test('a missing file that a manifest names is reported once, and hides no other', async () => {
  const faults = async (files) =>
    (await findingsOf(staticRules, files)).flatMap(({ rule, severity }) => (severity === 'note' ? [] : rule)).sort();
  const { 'server.mjs': _, ...unbuilt } = served('');
  const withBin = (bin) => ({ ...unbuilt, 'package.json': npm('', { bin, files: undefined })['package.json'] });
  assert.deepEqual(await faults(withBin('server.mjs')), ['manifest/missing-file']);
  assert.deepEqual(await faults(withBin('ver.mjs')), ['manifest/missing-file', 'packaging/missing-bin']);
  assert.deepEqual(await faults(served(symlink('gone.mjs'))), ['manifest/missing-file']);
});

test('a lack of file descriptors is an error of the run, and no fact about the package', async () => {
  const read = () => {
    throw Object.assign(new Error('too many open files'), { code: 'EMFILE' });
  };
  const files = { read, files: [{ path: 'pipe', kind: 'other' }], entry: () => undefined, list: () => undefined };
  assert.throws(() => firstLine(files, 'cli.js'), { code: 'limit' });
  const [{ target }] = await targetsOf(npm());
  assert.throws(() => [...rule('special-file').check({ target: { ...target, packed: files } })], { code: 'limit' });
});

test('a missing import is found however it is written, also behind sound ones', async () => {
  for (const code of [
    "import /* why */ './gone.js';",
    "export * from // why\n'./gone.js';",
    "await import(/* chunk */ './gone.js');",
    "const a = [...require\n('./gone.js')];",
    "const a = 'from';import'./gone.js';",
    "import './is gone.js';",
  ]) {
    const files = served("import 'node:fs'; import './next.js';", { 'next.js': code });
    assert.equal((await findingsOf([rule('missing-import')], files)).length, 1, code);
  }
});

test('imports are found among any other code, and only those that are certain to run', () => {
  const real = [
    "import a, { b as c } from 'X';",
    'import*as a from"X";',
    "import {\n  a, // b\n} from 'X';",
    "export * as a from 'X';",
    "import type from 'X';",
    "const { a } = require('X');",
    "var a = __toESM(require('X'), 1);",
    "await import('X');",
    "function g() { return a ? b : c; }\nrequire('X');",
    "if (a) /['{]/.test(b);\nrequire('X');",
  ];
  const decoys = [
    "// import 'no' {",
    "/* require('no') ` */",
    'const s = "require(\'no\') \\" {";',
    "const t = `\nimport 'no'; ${a({ b: `}` })} \\` require('no')`;",
    "const r = /[/'`{]require('no')/g;",
    "const d = (a) / 2 + b[0] / 3 + c++ / '/'.length;",
    "function f() { return /}'/.test(require('no')); }",
    "try { require('no'); } catch {}",
    "if (a) require('no');",
    "const o = a ? require('no') : b && import('no');",
    "const l = () => import('no');",
    "a.require('no'), require.resolve('no'), import.meta.url;",
    "import type { A } from 'no'; export type * from 'no';",
    "import('no').catch(() => {});",
    "export const from = 'no';",
    "function h(a = require('no')) {}",
    "for (let i = 0; i < n; i++) require('no');",
    "a?.(require('no'));",
    "if (a) {} else require('no');",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...real, ...decoys), { maxLength: 12 }), (lines) => {
      const source = lines
        .map((line, index) => (line.endsWith(';') ? line : `${line}\n;`).replace('X', `m${index}`))
        .join('\n');
      const found = importsOf(source);
      assert.deepEqual(
        found.map(({ specifier }) => specifier),
        lines.flatMap((line, index) => (real.includes(line) ? `m${index}` : [])),
      );
      for (const { specifier, offset } of found) assert.ok(source.startsWith(specifier, offset + 1));
    }),
    { seed: 5, numRuns: 400 },
  );
  assert.deepEqual(importsOf("require('child_process').execSync('npm install');\nrequire('later');"), []);
});

test('a file in another language, or one that is too much for the lexer, gives no import that is not there', () => {
  for (const source of [
    "const a = <p>Don't require('no')</p>;",
    "const a = <p>require('no')</p>;",
    "@sealed class A { b = require('no') }",
    "let a: typeof import('no'); type B = import('no').B;",
    "const a = `never closed\nimport 'no';",
    `const a = "${'\\n'.repeat(6_000_000)}";`,
  ]) {
    assert.deepEqual(importsOf(source), [], source.slice(0, 60));
  }
});

testRule(rule('install-script'), {
  passes: [npm('', { scripts: { prepare: 'tsc', test: 'node --test' } })],
  fails: [
    { files: npm('', { scripts: { postinstall: 'node setup.js' } }), at: '/scripts/postinstall' },
    { files: unlisted({ 'binding.gyp': '' }), file: 'binding.gyp' },
  ],
});

const wanting = (specifier, name = 'a') => npm('', { dependencies: { [name]: specifier } });
const python = (...dependencies) => ({
  'pyproject.toml': `[project]\nname = "a"\nversion = "1.0.0"\ndependencies = ${JSON.stringify(dependencies)}\n[project.scripts]\na = "a:main"\n`,
});
testRule(rule('remote-source'), {
  passes: [wanting('npm:@a/b@^1'), wanting('file:vendor/a'), npm('', { devDependencies: { a: 'user/a' } })],
  fails: [
    { files: wanting('user/a#main'), message: /pinned to no commit/, severity: 'warning' },
    { files: wanting('http://example.com/a.tgz'), severity: 'error' },
    { files: python('mcp<2', 'a @ git+https://example.com/a'), at: '/project/dependencies/1' },
  ],
});

testRule(rule('unbounded-range'), {
  passes: [
    ...['^1', '1.x', '>=1 <3', '1 - 2', 'v1.0.0', '~1 || ^2'].map((range) => wanting(range)),
    npm('', { peerDependencies: { a: '*' } }),
    claude({ 'package.json': { dependencies: { a: 'latest' } }, 'package-lock.json': {} }),
    python('mcp<2', 'httpx>=0.27'),
  ],
  fails: [
    ...['*', '', 'latest', '>= 1.0.0', '^1 || >2', 'npm:b'].map((range) => ({
      files: wanting(range),
      at: '/dependencies/a',
    })),
    { files: python('mcp<2', 'httpx', 'anyio'), severity: 'note' },
  ],
});

testRule(rule('uncapped-sdk'), {
  passes: [npm('', { dependencies: SDK }), python('mcp[cli]>=1.2,<2'), python('fastmcp~=2.1')],
  fails: [
    { files: wanting('>=1.2.0', '@modelcontextprotocol/sdk'), fix: 'Write "^1.2.0".' },
    { files: python('mcp[cli]>=1.2; python_version < "4"'), fix: 'Write ">=1.2,<2".', line: 4 },
  ],
});

const advised = (severity) => ({
  advisories: [{ name: 'a', version: '1.0.0', severity, id: 'GHSA-1', title: 'Leaks' }],
});
testRule(rule('advisory'), {
  passes: [wanting('1')],
  fails: Object.entries({ critical: 'error', high: 'error', moderate: 'warning', low: 'note' }).map(
    ([given, severity]) => ({
      files: wanting('1'),
      facts: advised(given),
      at: '/dependencies/a',
      severity,
    }),
  ),
});
