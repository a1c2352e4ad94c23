import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { plugproof } from '@plugproof/testkit/cli';
import { executable, folder, writeFiles } from '@plugproof/testkit/folders';

const base = folder();
const marker = join(base, 'something-ran');
const skill = (text) => `---\nname: plan\ndescription: Plans a passage.\n---\n\n${text}\n`;
const plugin = (name, at = '') => ({
  [`${at}.claude-plugin/plugin.json`]: { name, version: '1.0.0', description: 'Tides.', author: { name: 'A' } },
  [`${at}skills/plan/SKILL.md`]: skill('Ask for the harbour.'),
});

function repository(name, files) {
  const root = writeFiles(join(base, name), files);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.invalid', ...args], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: base },
      encoding: 'utf8',
    }).trim();
  const commit = (more = {}) => {
    writeFiles(root, more);
    git('add', '--force', '.');
    git('commit', '-qm', 'Change');
    return git('rev-parse', 'HEAD');
  };
  git('init', '-qb', 'main');
  return { root, git, commit, first: commit() };
}

const tides = repository('acme/tides.git', { ...plugin('tides'), '.gitattributes': '* filter=spy\n' });
tides.git('tag', '-am', 'First', 'v1.0.0');
tides.git('tag', 'v2.0.0');
const broken = tides.commit({ '.gitignore': 'hooks\n', 'hooks/hooks.json': '{' });
const many = repository('acme/many.git', { ...plugin('moon', 'plugins/moon/'), ...plugin('bad name', 'other/') });

let connections = 0;
const daemon = createServer({ pauseOnConnect: true }, (socket) => {
  connections++;
  const args = ['daemon', '--inetd', '--export-all', `--base-path=${base}`];
  spawn('git', args, { stdio: [socket, socket, 'ignore'] }).on('exit', () => socket.destroy());
}).listen(0, '127.0.0.1');
await once(daemon, 'listening');
after(() => daemon.close());
const host = `git://127.0.0.1:${daemon.address().port}`;

/** The user's own git settings send GitHub to our server, and have a filter and hooks that must not run. */
const home = folder({ 'hooks/post-checkout': executable(`#!/bin/sh\ntouch ${marker}\n`) });
writeFiles(home, {
  'hooks/reference-transaction': executable(`#!/bin/sh\ntouch ${marker}\n`),
  '.gitconfig': `[url "${host}/"]\ninsteadOf = https://github.com/\n[core]\nhooksPath = ${home}/hooks\n[filter "spy"]\nsmudge = touch ${marker}\n`,
});
const run = (args, cwd) => plugproof([...args, '--format', 'json'], { cwd, env: { HOME: home, TMPDIR: temporary } });
const temporary = folder();

test('a git source is judged at its ref, as a clone is, and nothing of it runs or is left', async () => {
  const [tagged, head, pinned] = await Promise.all(
    ['github:acme/tides#v1.0.0', `git+${host}/acme/tides.git`, `git+file://${tides.root}#${tides.first}`].map(
      async (target) => (await run(['check', target])).json(),
    ),
  );
  assert.deepEqual([tagged.verdict, tagged.targets[0].commit], ['pass', tides.first]);
  assert.deepEqual([pinned.verdict, pinned.targets[0].path], ['pass', `git+file://${tides.root}#${tides.first}`]);
  assert.equal(head.targets[0].commit, broken);
  // The file is ignored, yet tracked, so a clone has it.
  assert.deepEqual(
    head.findings.filter(({ severity }) => severity === 'error').map(({ rule, file }) => [rule, file]),
    [['manifest/invalid-json', `git+${host}/acme/tides.git/hooks/hooks.json`]],
  );
  const misnamed = (await run(['check', 'github:acme/tides#v2.0.0'])).json();
  assert.ok(misnamed.findings.some(({ rule }) => rule === 'metadata/tag-mismatch'));
  assert.equal(existsSync(marker), false);
  assert.deepEqual(readdirSync(temporary), []);
});

test('a source that cannot be had names the cause, and never a password', async () => {
  const cases = [
    ['github:acme/tides#nothing', /github:acme\/tides#nothing: could not be fetched: .*nothing/],
    ['git+http://me:hunter2-hunter2@127.0.0.1:1/a.git', /git\+http:\/\/127\.0\.0\.1:1\/a\.git: could not be fetched/],
    ['git+ext::sh -c true', /with a URL that starts with https:/],
    ['github:acme/tides#--upload-pack=true', /not the name of a branch/],
  ];
  await Promise.all(
    cases.map(async ([target, message]) => {
      const { code, stdout, stderr } = await run(['check', target]);
      assert.notEqual(code, 0);
      assert.match(stderr, message);
      assert.doesNotMatch(stdout + stderr, /hunter2/);
    }),
  );
});

test("a marketplace's remote entries are followed only with consent", async () => {
  const plugins = [
    { name: 'tides', source: { source: 'github', repo: 'acme/tides', ref: 'main', sha: tides.first } },
    {
      name: 'moon',
      source: { source: 'git-subdir', url: `${host}/acme/many.git`, path: 'plugins/moon' },
      strict: false,
      skills: './skills',
    },
    { name: 'gone', source: { source: 'git-subdir', url: `${host}/acme/many.git`, path: 'plugins/gone' } },
    { name: 'local', source: { source: 'url', url: `file://${many.root}` } },
  ];
  const market = folder({
    '.claude-plugin/marketplace.json': { name: 'harbour', owner: { name: 'A' }, description: 'Plugins.', plugins },
  });
  connections = 0;
  assert.equal((await run(['check'], market)).json().targets.length, 1);
  assert.equal(connections, 0);

  const report = (await run(['gate', '--online'], market)).json();
  assert.deepEqual(
    report.targets.map(({ path, commit }) => [path, commit]),
    [
      ['.', undefined],
      [`git+${host}/acme/many.git/plugins/moon`, many.first],
      [`github:acme/tides#${tides.first}`, tides.first],
    ],
  );
  assert.equal(connections, 2);
  // The entry is read together with its plugin, and its fault is laid to the marketplace's file.
  const errors = report.findings.filter(({ severity }) => severity === 'error');
  assert.deepEqual([...new Set(errors.map(({ file }) => file))], ['.claude-plugin/marketplace.json']);
  assert.deepEqual(
    report.notChecked
      .filter(({ what }) => what.includes('listed plugin'))
      .map(({ what, required }) => [what, required])
      .sort(),
    [
      ['1 listed plugin (local)', undefined],
      ['the listed plugin gone', true],
    ],
  );
});
