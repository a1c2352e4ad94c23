import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, lockedPackage, lockedRemote, lockOf } from '@plugproof/testkit';
import { check, gate } from '../src/index.ts';

const run = (line) => {
  const [command, ...args] = typeof line === 'string' ? line.split(' ') : line;
  return command.startsWith('http') ? { url: command } : { command, args };
};
const project = (deny, mcpServers, files = {}, config = {}) =>
  folder({ '.cursor/mcp.json': { mcpServers }, 'plugproof.config.json': { policy: { deny }, ...config }, ...files });
const denials = ({ findings }) => findings.filter(({ rule }) => rule === 'security/denied');

const CASES = {
  'notes-mcp': {
    denied: [
      'npx -y notes-mcp',
      'npx notes-mcp@^1',
      'npx --package=notes-mcp@1.0.0 notes',
      'npx other@npm:notes-mcp@1.0.0',
      'env A=b npx notes-mcp@latest',
      ['sh', '-c', 'cd /srv && exec npx -y "notes-mcp"'],
      ['cmd', '/c', 'npx -y notes-mcp'],
      'node /usr/lib/node_modules/notes-mcp/dist/index.js',
      'C:\\bin\\notes-mcp.cmd',
      'uvx Notes_MCP[cli]>=1',
      'uvx notes.mcp@1.0',
      'uvx --from notes-mcp==1.0 notes',
      'python3 -m notes_mcp.server',
      'docker run -i notes-mcp:1.0',
    ],
    allowed: [
      'npx notes-mcp-two',
      'npx @acme/notes-mcp',
      'npx notes_mcp',
      'uvx my-notes-mcp',
      'https://example.com/notes-mcp',
    ],
  },
  'npm:notes-mcp@1.*': {
    denied: ['npx notes-mcp@1.2.0'],
    allowed: ['npx notes-mcp@2.1.0', 'npx notes-mcp', 'uvx notes-mcp@1.2'],
  },
  'Notes_MCP==1.0': { denied: ['uvx notes-mcp@1.0', 'pipx run notes-mcp==1.0'], allowed: ['uvx notes-mcp==1.0.1'] },
  '*mcp*': { denied: ['npx @acme/notes-mcp', 'docker run ghcr.io/acme/mcp-notes'], allowed: ['npx notes'] },
  'docker.io/mcp/fetch': {
    denied: ['docker run -e A mcp/fetch', `podman run docker.io/mcp/fetch@sha256:${'a'.repeat(64)}`],
    allowed: ['docker run ghcr.io/mcp/fetch', 'docker run mcp/fetcher'],
  },
  '*.example.com': {
    denied: ['https://MCP.example.com:8443/mcp', 'https://a.example.com./', 'npx mcp-remote https://a.example.com/sse'],
    allowed: ['https://example.com/mcp', 'https://a.example.com.test/', 'npx browser --block https://a.example.com'],
  },
  'https://example.com/a': { denied: ['https://example.com/a/mcp?key=1'], allowed: ['https://example.com/ab'] },
};

for (const [glob, { denied, allowed }] of Object.entries(CASES)) {
  test(`check denies what "${glob}" names, and nothing else`, async () => {
    const lines = [...denied, ...allowed];
    const cwd = project([glob], Object.fromEntries(lines.map((line, index) => [`s${index}`, run(line)])));
    const found = denials(await check({ cwd, targets: ['.cursor/mcp.json'] }));
    const indexes = found.map(({ server }) => Number(server.slice(1))).sort((a, b) => a - b);
    assert.deepEqual(
      indexes.map((index) => lines[index]),
      denied,
    );
    assert.ok(found.every(({ severity, file, line }) => severity === 'error' && file === '.cursor/mcp.json' && line));
  });
}

test('nothing lifts a denial, and gate refuses with no second word', async () => {
  const lenient = { rules: { 'security/*': 'off' }, waivers: [{ rule: 'security/denied', reason: 'No.' }] };
  const servers = { a: run('uvx Notes_MCP==1.0') };
  assert.equal(
    (await check({ cwd: project(['notes-mcp'], servers, {}, lenient), only: ['manifest'] })).verdict,
    'fail',
  );
  const { verdict, findings, plan } = await gate({
    cwd: project(['notes-mcp'], servers),
    env: { ...process.env, UV_OFFLINE: '1' },
  });
  assert.deepEqual([verdict, findings, plan.reasons], ['refused', [], ['a: policy.deny has "notes-mcp"']]);
});

test('a denied plugin is one finding, and an entry that is switched off is a warning', async () => {
  const cwd = folder({
    '.claude-plugin/plugin.json': { name: 'demo' },
    '.mcp.json': { mcpServers: { a: run('a'), b: run('b') } },
    'plugproof.config.json': { policy: { deny: ['demo'] } },
  });
  assert.deepEqual(
    denials(await check({ cwd })).map(({ file }) => file),
    ['.claude-plugin/plugin.json'],
  );
  const off = await check({ cwd: project(['a'], { a: { ...run('b'), disabled: true } }) });
  assert.deepEqual([off.verdict, denials(off).map(({ severity }) => severity)], ['pass', ['warning']]);
});

test('a denial sees through a serve entry, and a lock that cannot be read is no pass', async () => {
  const locked = {
    a: lockedPackage('pypi', 'notes-mcp'),
    b: lockedRemote('https://example.com/mcp'),
    c: lockedPackage('npm', 'tides'),
  };
  const servers = Object.fromEntries(
    ['a', 'b', 'c'].map((name) => [name, run(`node /opt/plugproof.cjs serve ${name}`)]),
  );
  const deny = ['Notes_MCP==1.4.0', 'example.com', 'node', 'serve'];
  const cwd = project(deny, servers, { 'plugproof.lock': lockOf(locked) });
  for (const options of [{}, { locked: true }])
    assert.deepEqual(
      (await check({ cwd, ...options })).findings.map(({ rule, server }) => `${rule} ${server}`),
      ['security/denied a', 'security/denied b'],
    );
  assert.equal((await check({ cwd: project(deny, servers) })).verdict, 'incomplete');
});
