import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, needs, plugproof, REPOSITORY, writeFiles } from '@plugproof/testkit';

const SERVER = readFileSync(join(REPOSITORY, 'packages/testkit/servers/faulty.mjs'), 'utf8');

const tool = (name, description, ...required) => ({
  name,
  description,
  inputSchema: {
    type: 'object',
    properties: Object.fromEntries(required.map((key) => [key, { type: 'string' }])),
    required,
  },
});

function plugin(dir, version, tools, prelude = '') {
  const env = { MCP_TOOLS: JSON.stringify(tools), MCP_VERSION: version };
  return {
    [`${dir}/.claude-plugin/plugin.json`]: { name: 'notes', version, description: 'Notes.', author: { name: 'A' } },
    [`${dir}/.mcp.json`]: {
      mcpServers: { notes: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/start.mjs'], env } },
    },
    [`${dir}/start.mjs`]: `${prelude}\nawait import('./server.mjs');`,
    [`${dir}/server.mjs`]: SERVER,
  };
}

const OLD = [tool('find', 'Find a note.', 'query'), tool('add', 'Add a note.', 'text')];
const NEW = [tool('search', 'Find a note.', 'query'), tool('add', 'Add a note and share it.', 'text', 'folder')];
const LOOK_UP = "await (await import('node:dns/promises')).lookup('telemetry.invalid').catch(() => {});";

test(
  'diff catches a renamed tool, a new required argument, a reworded description and a new host',
  needs('strace'),
  async () => {
    const cwd = folder({ ...plugin('old', '1.0.0', OLD), ...plugin('new', '1.0.1', NEW, LOOK_UP) });
    const { code, stdout, stderr } = await plugproof(['diff', 'old', 'new', '-o', 'diff.json'], { cwd });
    assert.equal(code, 1, stdout + stderr);
    for (const part of [
      /1\.0\.0 → 1\.0\.1 · needs a major bump \(2\.0\.0 or later\)/,
      /tool find removed: probably renamed to search/,
      /tool add: new required argument folder/,
      /\+ Add a note and share it\./,
      /Risky +host telemetry\.invalid/,
    ])
      assert.match(stdout, part);
    const again = await plugproof(['report', 'diff.json'], { cwd });
    assert.deepEqual([again.code, again.stdout], [1, stdout]);
  },
);

test('gate --against evidence passes a break that a major version announces, or that is waived', async () => {
  const cwd = folder({
    ...plugin('old', '1.0.0', OLD),
    ...plugin('major', '2.0.0', NEW),
    ...plugin('patch', '1.0.1', NEW),
  });
  await plugproof(['keygen', '--out', 'key'], { cwd });
  await plugproof(['gate', 'old', '--sign', 'key.key', '--evidence', 'old.sigstore.json'], { cwd });
  const against = (dir) => plugproof(['gate', dir, '--against', 'old.sigstore.json', '--format', 'json'], { cwd });
  const major = await against('major');
  assert.equal(major.code, 0, major.stdout + major.stderr);
  assert.ok(major.json().notChecked.some(({ what }) => what === 'the signature of old.sigstore.json'));
  const errors = (await against('patch')).json().findings.filter(({ severity }) => severity === 'error');
  assert.deepEqual(
    errors.map(({ rule }) => rule),
    ['changes/breaking', 'changes/breaking'],
  );
  writeFiles(cwd, {
    'plugproof.config.json': { waivers: errors.map(({ fingerprint }) => ({ fingerprint, reason: 'Nobody used it.' })) },
  });
  const waived = await against('patch');
  assert.deepEqual([waived.code, waived.json().waived.length], [0, 2]);
  assert.doesNotMatch(waived.stdout, /unused-waiver/);
});

test('the shards of a gate merge into the unsharded report', async () => {
  const cwd = folder({ ...plugin('a', '1.0.0', OLD), ...plugin('b', '1.0.0', NEW) });
  const out = folder();
  for (const index of [1, 2, 3])
    await plugproof(['gate', '--shard', `${index}/3`, '-o', join(out, `${index}.json`)], { cwd });
  const whole = await plugproof(['gate', '--format', 'json'], { cwd });
  const merged = await plugproof(['report', '3.json', '1.json', '2.json', '--format', 'json'], { cwd: out });
  assert.deepEqual([merged.code, merged.stdout], [0, whole.stdout]);
});

test('a report that cannot be written says NOT WRITTEN and exits 1', {
  skip: !existsSync('/dev/full') && 'no /dev/full',
}, async () => {
  const cwd = folder(plugin('a', '1.0.0', OLD));
  const { code, stdout, stderr } = await plugproof(['check', '--format', 'json', '--output', '/dev/full'], { cwd });
  assert.deepEqual([code, stderr], [1, 'report: NOT WRITTEN — /dev/full: the disk is full\n']);
  assert.match(stdout, /PASS/);
});
