import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { DATA, needsData } from '@plugproof/testkit';
import { findingsOf, targetsOf } from '@plugproof/testkit/rules';
import { manifestRules } from '../src/manifest/index.ts';

const $schema = 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json';
const entry = (more = {}) => ({ $schema, name: 'com.example/notes', description: 'Notes', version: '1.0.0', ...more });
const npm = (more = {}) => ({
  registryType: 'npm',
  identifier: 'notes-mcp',
  version: '1.0.0',
  transport: { type: 'stdio' },
  ...more,
});
const packaged = (more) => entry({ packages: [npm(more)] });
const remote = (url, more) => entry({ remotes: [{ type: 'streamable-http', url, ...more }] });
const brief = (findings) => findings.map(({ severity, rule }) => `${severity} ${rule.slice('manifest/'.length)}`);
const judge = async (files, options) => brief(await findingsOf(manifestRules, files, options));
const ASSET = 'https://github.com/example/notes/releases/download/v1/notes.mcpb';
const bundle = { registryType: 'mcpb', identifier: ASSET, fileSha256: 'a'.repeat(64) };

const CASES = [
  ['an entry with neither packages nor remotes', entry()],
  ['a version that is not semver', entry({ version: '2026.01' })],
  ['a byte-order mark', `\ufeff${JSON.stringify(entry())}`],
  ['a description of 100 characters outside the BMP', entry({ description: '😀'.repeat(100) })],
  ['a description of 101 characters', entry({ description: 'x'.repeat(101) }), 'error invalid-value'],
  ['no $schema', entry({ $schema: undefined, packages: [npm()] }), 'error registry-schema'],
  ['an unknown date', entry({ $schema: $schema.replace('12-11', '08-01') }), 'error registry-schema'],
  ['a later date', entry({ $schema: $schema.replace('2025', '2027') }), 'warning registry-schema'],
  ['an older date', entry({ $schema: $schema.replace('12-11', '10-17') }), 'warning registry-schema'],
  ['a trailing comma', JSON.stringify(entry()).replace(/}$/, ',}'), 'error invalid-json'],
  ['broken JSON', JSON.stringify(entry()).slice(0, -1), 'error invalid-json'],
  ['a name with no slash', entry({ name: 'notes' }), 'error invalid-name'],
  ['a name that ends in a hyphen', entry({ name: 'com.example/notes-' }), 'error registry-rule'],
  ...['latest', '^1.0.0', '1.x', '1.2.*', '1 - 2', '1 || 2'].map((version) => [
    `the version ${version}`,
    entry({ version }),
    'error registry-rule',
  ]),
  ['a stamped version', entry({ version: '${VERSION}', packages: [npm({ version: '${VERSION}' })] }), 'note unstamped'],
  ['a stamped digest', packaged({ ...bundle, fileSha256: '{{SHA}}' }), 'note unstamped'],
  ['a blank title', entry({ title: ' ' }), 'error registry-rule'],
  ['a plain-HTTP website', entry({ websiteUrl: 'http://example.com' }), 'error registry-rule'],
  ['a repository', entry({ repository: { source: 'github', url: 'https://github.com/a/b.git', subfolder: 'x/y' } })],
  [
    'a repository URL with a path',
    entry({ repository: { source: 'github', url: 'https://github.com/a/b/tree/main' } }),
    'error registry-rule',
  ],
  [
    'a subfolder with dots',
    entry({ repository: { source: 'gitlab', url: 'https://gitlab.com/a/b', subfolder: './x' } }),
    'error registry-rule',
  ],
  [
    'large publisher metadata',
    entry({ _meta: { 'io.modelcontextprotocol.registry/publisher-provided': { a: 'x'.repeat(4096) } } }),
    'error registry-rule',
  ],
  ['a package at latest', packaged({ version: 'latest' }), 'error invalid-value'],
  ['a package with no version', packaged({ version: undefined }), 'warning registry-rule'],
  ['an unknown registry type', packaged({ registryType: 'docker' }), 'error registry-rule'],
  ['an image with a version', packaged({ registryType: 'oci', identifier: 'example/notes:1' }), 'error registry-rule'],
  ['a bundle', packaged(bundle)],
  ['a bundle with no digest', packaged({ ...bundle, fileSha256: undefined }), 'error registry-rule'],
  [
    'a bundle that is no release asset',
    packaged({ ...bundle, identifier: 'https://example.com/a.mcpb' }),
    'error registry-rule',
  ],
  [
    'a flag with its value in its name',
    packaged({ packageArguments: [{ type: 'named', name: '--port <n>' }] }),
    'error registry-rule',
  ],
  [
    'a value that repeats its flag',
    packaged({ packageArguments: [{ type: 'named', name: '--port', value: '--port 1' }] }),
    'error registry-rule',
  ],
  ['a misspelt key', packaged({ environmentVariables: [{ name: 'A', required: true }] }), 'warning unknown-key'],
  [
    'a local URL with a known variable',
    packaged({
      transport: { type: 'streamable-http', url: 'http://localhost:{PORT}' },
      environmentVariables: [{ name: 'PORT' }],
    }),
  ],
  [
    'a local URL with an unknown variable',
    packaged({ transport: { type: 'streamable-http', url: 'http://localhost:{PORT}' } }),
    'error registry-rule',
  ],
  ['a remote template', remote('https://{host}:{port}/mcp', { variables: { host: {}, port: {} } })],
  ['a remote template with no variables', remote('https://{host}/mcp'), 'error registry-rule'],
  ['a plain-HTTP remote', remote('http://example.com/mcp'), 'error registry-rule'],
  ['a remote on localhost', remote('https://localhost/mcp'), 'error registry-rule'],
  ['a remote on a private network', remote('https://notes.internal/mcp'), 'warning registry-rule'],
];

for (const [name, content, ...expected] of CASES) {
  test(`server.json: ${name}`, async () => assert.deepEqual(await judge({ 'server.json': content }), expected));
}

test("another tool's server.json is no target", async () => {
  await assert.rejects(targetsOf({ 'server.json': { name: 'web', port: 80, packages: ['a'] } }), { code: 'no-target' });
});

test('a Python package must claim its registry name in its README', async () => {
  const files = (readme) => ({
    'server.json': packaged({ registryType: 'pypi' }),
    'pyproject.toml': '[project]\nname = "notes_mcp"\nversion = "1.0.0"\n[project.scripts]\nnotes = "notes:main"\n',
    'README.md': readme,
  });
  assert.deepEqual(await judge(files('<!-- mcp-name: com.example/notes-->')), []);
  assert.deepEqual(await judge(files('mcp-name: com.example/notes-pro\n')), ['error registry-rule']);
  const [{ target }] = await targetsOf(files(''));
  assert.deepEqual([target.name, target.version, target.formats], ['notes_mcp', '1.0.0', ['python', 'server-json']]);
});

test('a package is launched with its required inputs as variables', async () => {
  const inputs = {
    packageArguments: [
      { type: 'positional', valueHint: 'notes_dir', format: 'filepath', isRequired: true },
      { type: 'named', name: '--log', description: 'Optional' },
    ],
    environmentVariables: [
      { name: 'API_KEY', isRequired: true, isSecret: true },
      { name: 'PORT', default: '3000' },
    ],
    transport: { type: 'streamable-http', url: 'http://localhost:{PORT}/mcp' },
  };
  const given = {
    env: { API_KEY: '<env:API_KEY>', PORT: '3000' },
    serves: { url: 'http://localhost:3000/mcp', transport: 'streamable-http' },
  };
  const [{ target }] = await targetsOf({ 'server.json': packaged(inputs) });
  const [{ launch, variables }] = target.servers;
  assert.deepEqual(launch, {
    kind: 'stdio',
    command: 'npx',
    args: ['-y', 'notes-mcp@1.0.0', '<env:NOTES_DIR>'],
    cwd: '<project>',
    ...given,
  });
  assert.deepEqual(
    variables.map(({ name, format }) => [name, format]),
    [
      ['NOTES_DIR', 'folder'],
      ['API_KEY', undefined],
    ],
  );

  const [own] = await targetsOf({
    'server.json': packaged(inputs),
    'package.json': { name: 'notes-mcp', version: '1.0.0', bin: 'a.js' },
    'a.js': '',
  });
  assert.deepEqual(
    own.target.servers.flatMap((server) => server.launch ?? []),
    [{ kind: 'bin', bin: 'notes-mcp', args: ['<env:NOTES_DIR>'], ...given }],
  );
});

/** The real files that fail, with the rules that fail them. All others pass. */
const FAILING = {
  'ChromeDevTools+chrome-devtools-mcp@2025-07-09': 'registry-schema',
  'RiskThinking+cdt-express-mcp': 'missing-field registry-rule',
  'containers+kubernetes-mcp-server@2025-10-17': 'registry-rule',
  'cyanheads+pubmed-mcp-server@2025-07-09': 'registry-schema',
  'domdomegg+airtable-mcp-server': 'unstamped',
  'domdomegg+airtable-mcp-server@2025-07-09': 'invalid-value registry-schema',
  'domdomegg+airtable-mcp-server@no-schema': 'invalid-name invalid-value registry-schema',
  'exa-labs+exa-mcp-server': 'missing-field',
  'firecrawl+firecrawl-mcp-server@2025-10-17': 'invalid-value',
  'github+github-mcp-server@2025-09-16': 'registry-rule',
  'github+github-mcp-server@2025-09-29': 'registry-rule',
  'grafana+mcp-grafana@2025-09-29': 'registry-rule',
  'hashicorp+terraform-mcp-server@2025-10-17': 'registry-rule',
  'joelverhagen+Knapcode.SampleMcpServer': 'unstamped',
  'joelverhagen+Knapcode.SampleMcpServer@no-schema': 'registry-schema',
  'motherduckdb+mcp-server-motherduck@2025-07-09': 'registry-schema',
  'txn2+mcp-trino': 'unstamped',
  'wonderwhy-er+DesktopCommanderMCP@2025-07-09': 'invalid-value registry-schema',
  'registry-examples/invalid/bad-name-pattern': 'invalid-name registry-schema',
  'registry-examples/invalid/description-too-long': 'invalid-value registry-schema',
  'registry-examples/invalid/missing-name': 'missing-field registry-schema',
  'registry-examples/invalid/package-version-latest': 'invalid-value registry-schema',
  'registry-examples/invalid/positional-argument-missing-value': 'invalid-value registry-schema',
};

async function rulesByFile(folder, severities) {
  const found = {};
  for (const name of readdirSync(join(DATA, folder), { recursive: true }).filter((file) => file.endsWith('.json'))) {
    const findings = await findingsOf(manifestRules, {}, { target: join(DATA, folder, name) });
    const rules = brief(findings.filter(({ severity }) => severities.includes(severity)));
    if (rules.length > 0)
      found[name.replace('.json', '')] = [...new Set(rules)].sort().join(' ').replaceAll('error ', '');
  }
  return found;
}

test('every real server.json gets its verdict', needsData, async () => {
  assert.deepEqual(await rulesByFile('server-json', ['error']), FAILING);
});

test('every real MCPB manifest gets its verdict', needsData, async () => {
  assert.deepEqual(await rulesByFile('mcpb', ['error', 'warning']), {
    'RiskThinking+cdt-express-mcp': 'missing-field',
    'domdomegg+airtable-mcp-server': 'warning unstamped',
    'modelcontextprotocol+mcpb+file-manager-python': 'warning unknown-key',
    'modelcontextprotocol+mcpb+hello-world-uv': 'warning missing-field',
    'motherduckdb+mcp-server-motherduck': 'warning unresolved-placeholder',
    'neo4j-contrib+mcp-neo4j': 'warning unknown-key',
  });
});
