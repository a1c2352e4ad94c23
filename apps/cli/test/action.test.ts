import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { executable, findProgram, folder, needs, plugproof, REPOSITORY, writeFiles } from '@plugproof/testkit';
import { ACTION, read, runAction } from './runner.ts';

const MANIFEST = { name: 'notes', version: '1.0.0', description: 'Notes.', author: { name: 'A' } };

function actionlint(cwd, ...files) {
  const shellcheck = `-shellcheck=${findProgram('shellcheck')}`;
  const { status, stdout, stderr } = spawnSync(findProgram('actionlint'), [shellcheck, ...files], {
    cwd,
    encoding: 'utf8',
  });
  assert.equal(status, 0, stdout + stderr);
}

test('no input is spliced into a script, and the scripts pass shellcheck', needs('shellcheck'), () => {
  for (const { run = '' } of ACTION.runs.steps) assert.doesNotMatch(run, /\$\{\{/);
  const { status, stdout } = spawnSync(findProgram('shellcheck'), readdirSync(join(REPOSITORY, 'action')), {
    cwd: join(REPOSITORY, 'action'),
    encoding: 'utf8',
  });
  assert.equal(status, 0, stdout);
});

test('a failing gate still leaves annotations, the summary, SARIF and signed evidence', needs('bash'), async () => {
  const cwd = folder({
    'sub/.claude-plugin/plugin.json': MANIFEST,
    'sub/package.json': { name: 'notes', version: '2.0.0' },
  });
  await plugproof(['keygen', '--out', 'key'], { cwd });
  const key = read(cwd, 'key.key');
  const { status, stdout, stderr, outputs, summary } = await runAction(
    { 'working-directory': 'sub', 'signing-key': key },
    cwd,
  );
  assert.deepEqual([status, outputs.verdict], [1, 'fail'], stdout + stderr);
  assert.match(stdout, /^::error file=.*metadata\/version-mismatch/m);
  assert.match(summary, /\*\*FAIL\*\*/);
  assert.equal(JSON.parse(read(outputs.sarif)).runs[0].results[0].ruleId, 'metadata/version-mismatch');
  assert.ok(JSON.parse(read(outputs.evidence)).dsseEnvelope);
  assert.ok(!(stdout + stderr + summary).includes(key.split('\n')[1]));
});

test('inputs that look like shell code stay data', needs('bash'), async () => {
  const name = 'a b; touch ran $(touch ran) `touch ran` "\' *';
  const cwd = folder({ [`${name}/${name}/.claude-plugin/plugin.json`]: MANIFEST });
  const good = await runAction(
    { command: 'check', 'working-directory': name, targets: `\n${name}\r\n`, args: '--host\nclaude-code' },
    cwd,
  );
  assert.equal(good.status, 0, good.stdout + good.stderr);
  assert.equal(JSON.parse(read(good.outputs.json)).targets[0].path, name);
  const hostile = `${name}\n::warning::x ##[warning]x`;
  for (const inputs of [
    ...[
      'command',
      'targets',
      'args',
      'working-directory',
      'against',
      'since',
      'as-version',
      'pack',
      'fail-on',
      'shard',
      'signing-key',
    ].map((input) => ({ [input]: `x${hostile}` })),
    { targets: '--sandbox=none' },
  ]) {
    const { status, outputs, stdout, stderr } = await runAction(inputs, cwd);
    assert.deepEqual([status, outputs], [2, {}], JSON.stringify(inputs));
    assert.doesNotMatch(stdout + stderr, /^\s*::warning|##\[/m);
  }
  assert.deepEqual([readdirSync(cwd), readdirSync(join(cwd, name))], [[name], [name]]);
});

test('the sandbox step changes a hosted Linux runner, and no other', needs('bash'), () => {
  const calls = (env) => {
    const log = join(folder(), 'log');
    const record = (name) =>
      executable(`#!/bin/sh\nif [ "${name} $1" = "sysctl -n" ]; then echo 1; else echo "${name} $*" >>"${log}"; fi\n`);
    // These stand-ins are the whole PATH, so the real machine is never touched.
    const PATH = folder({ sudo: record('sudo'), 'apt-get': record('apt-get'), sysctl: record('sysctl') });
    assert.equal(
      spawnSync(findProgram('bash'), [join(REPOSITORY, 'action/sandbox.sh')], { env: { PATH, ...env } }).status,
      0,
    );
    return existsSync(log) ? read(log) : '';
  };
  assert.match(
    calls({ RUNNER_OS: 'Linux', RUNNER_ENVIRONMENT: 'github-hosted' }),
    /install .*bubblewrap strace\n.*userns=0\n$/,
  );
  assert.equal(calls({ RUNNER_OS: 'Linux', RUNNER_ENVIRONMENT: 'self-hosted' }), '');
  assert.equal(calls({ RUNNER_OS: 'macOS', RUNNER_ENVIRONMENT: 'github-hosted' }), '');
});

test(
  'actionlint passes the workflows of init, of the manual and of this repository',
  needs('actionlint', 'shellcheck'),
  async () => {
    const examples = [...read(REPOSITORY, 'docs/ci.md').matchAll(/```yaml\n(name:.*?)```/gs)].map(([, text]) => text);
    assert.ok(examples.length > 0);
    // With the action at hand, actionlint also checks it, and the inputs and outputs that a workflow uses.
    const cwd = folder({ '.git/HEAD': '', 'action.yml': read(REPOSITORY, 'action.yml') });
    const server = {
      name: 'a',
      version: '0.0.0-development',
      bin: 'a.js',
      keywords: ['mcp'],
      scripts: { build: 'bun x' },
    };
    const python =
      '[project]\nname = "b"\nversion = "1.0.0"\ndependencies = ["mcp"]\n[project.scripts]\nb = "b:main"\n';
    writeFiles(join(cwd, 'sub ${{ x'), { 'package.json': server, 'py/pyproject.toml': python });
    assert.equal((await plugproof(['init', '--release', '--action', './'], { cwd: join(cwd, 'sub ${{ x') })).code, 0);
    const blank = folder({ 'package.json': server });
    assert.equal((await plugproof(['init', '--ci'], { cwd: blank })).code, 0);
    writeFiles(cwd, { '.github/workflows/blank.yml': read(blank, '.github/workflows/plugproof.yml') });
    for (const [index, text] of examples.entries())
      writeFiles(cwd, { [`.github/workflows/${index}.yml`]: text.replaceAll('_OWNER_/plugproof@_COMMIT_', './') });
    actionlint(cwd);
    actionlint(
      REPOSITORY,
      ...readdirSync(join(REPOSITORY, '.github/workflows')).map((name) => `.github/workflows/${name}`),
    );
  },
);
