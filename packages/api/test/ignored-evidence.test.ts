import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gate, keygen, verify } from '@plugproof/api';
import { folder, needs, symlink, writeFiles } from '@plugproof/testkit';

const keys = folder();
await keygen({ cwd: keys, out: 'k' });

const SKILL = '---\nname: tides\ndescription: Use when asked for the tide.\n---\nLook it up.\n';
const HOOKS = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'echo added' }] }] } };
const PLUGIN = {
  '.claude-plugin/plugin.json': { name: 'tides', version: '1.0.0', description: 'Tide tables.' },
  'skills/tides/SKILL.md': SKILL,
  '.gitignore': 'dist\n/node_modules\n.mcp.json\n',
};

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.test', ...args], {
    cwd,
    env: { PATH: process.env.PATH },
    stdio: 'pipe',
  });

async function signed({ repository, files = {} }) {
  const [cwd, evidence] = [folder({ ...PLUGIN, ...files }), join(folder(), 'e.json')];
  for (const line of repository ? ['init -q', 'add .', 'commit -qm Release', 'tag v1.0.0'] : [])
    git(cwd, ...line.split(' '));
  await gate({ cwd, targets: ['.'], sign: join(keys, 'k.key'), evidence });
  return { cwd, evidence };
}

async function subjectOf({ cwd, evidence }) {
  const { checks } = await verify({ cwd, evidence, key: join(keys, 'k.pub'), targets: ['.'] });
  return checks.find(({ name }) => name === 'subject');
}

for (const repository of [false, true]) {
  test(
    `no ignore rule hides an added file that a host loads, ${repository ? 'in' : 'outside'} git`,
    needs('git'),
    async () => {
      for (const [files, planted] of [
        [{ 'hooks/.gitignore': '*', 'hooks/hooks.json': HOOKS }],
        [{ 'skills/.gitignore': '.gitignore\nnew', 'skills/new/SKILL.md': SKILL }],
        [{ 'skills/.gitignore': '.gitignore\nnew', 'skills/new': symlink('../dist') }],
        [{ 'skills/node_modules/SKILL.md': SKILL }],
        [{ 'skills/.git/SKILL.md': SKILL }],
        [{ '.git/info/exclude': 'hooks', 'hooks/hooks.json': HOOKS }, '.'],
        [{ 'hooks/.git/info/exclude': '*', 'hooks/hooks.json': HOOKS }, 'hooks'],
      ]) {
        const release = await signed({ repository });
        writeFiles(release.cwd, files);
        if (planted) git(join(release.cwd, planted), 'init', '-q');
        const { code, message } = await subjectOf(release);
        assert.equal(code, 'other-subject', Object.keys(files).join());
        assert.ok(message.endsWith(`not signed: ${Object.keys(files).at(-1)}`), message);
      }
    },
  );
}

test('a checkout with builds and local files verifies, names them, and so does its clone', needs('git'), async () => {
  const release = await signed({
    repository: true,
    files: { 'dist/commands/a.json': {}, 'node_modules/a/hooks.json': {} },
  });
  writeFiles(release.cwd, {
    '.mcp.json': {},
    '.venv/.gitignore': '*',
    '.venv/lib/skills/a/SKILL.md': SKILL,
  });
  const inPlace = await subjectOf(release);
  assert.deepEqual(
    [inPlace.status, inPlace.detail],
    ['pass', ['ignored, and so not covered: .mcp.json, .venv, dist, node_modules']],
  );
  const cwd = folder();
  git(cwd, 'clone', '-q', release.cwd, '.');
  const cloned = await subjectOf({ ...release, cwd });
  assert.deepEqual([cloned.status, cloned.detail], ['pass', undefined]);
});

test('outside git, not even a signed ignore file excuses what a host loads', async () => {
  const release = await signed({ files: { 'node_modules/a/index.js': '' } });
  assert.deepEqual((await subjectOf(release)).detail, ['ignored, and so not covered: node_modules']);
  writeFiles(release.cwd, { '.mcp.json': {} });
  assert.equal((await subjectOf(release)).code, 'other-subject');
});

test('the evidence file cannot double as a file that a host loads', async () => {
  const { cwd, evidence } = await signed({});
  writeFiles(cwd, { 'hooks/hooks.json': { ...JSON.parse(readFileSync(evidence, 'utf8')), ...HOOKS } });
  assert.equal((await subjectOf({ cwd, evidence: 'hooks/hooks.json' })).code, 'other-subject');
});

for (const repository of [false, true]) {
  test(`an ignore file cannot add code after signing, ${repository ? 'in' : 'outside'} git`, needs('git'), async () => {
    const before = { 'tmp/.gitignore': '*', 'tmp/kept': '' };
    const release = await signed({ repository, files: before });
    assert.equal((await subjectOf(release)).status, 'pass');
    writeFiles(release.cwd, { 'lib/.gitignore': '*', 'lib/extra.mjs': '' });
    assert.match((await subjectOf(release)).message, /added after signing: lib/);
  });
}

test('evidence of hooks that were only read does not show that they ran', async () => {
  const [cwd, evidence] = [folder({ ...PLUGIN, 'hooks/hooks.json': HOOKS }), join(folder(), 'e.json')];
  await gate({ cwd, run: false, sign: join(keys, 'k.key'), evidence });
  const verdicts = [{}, { requireRuntime: true }, { requireSandbox: true }].map(
    async (demand) => (await verify({ cwd, evidence, key: join(keys, 'k.pub'), targets: ['.'], ...demand })).verdict,
  );
  assert.deepEqual(await Promise.all(verdicts), ['pass', 'fail', 'fail']);
});
