import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { executable, findProgram, folder, needs, plugproof, REPOSITORY, writeFiles } from '@plugproof/testkit';
import { assertExit } from '@plugproof/testkit/exit';

const SERVER = readFileSync(join(REPOSITORY, 'packages/testkit/servers/faulty.mjs'), 'utf8');
const PACKAGE = {
  'notes/package.json': {
    name: 'notes-mcp',
    version: '1.0.0',
    keywords: ['mcp'],
    bin: 'server.mjs',
    files: ['server.mjs'],
  },
  'notes/server.mjs': executable(SERVER),
};
const SIGN = '--sign release.key --evidence e.json';

async function project(files = PACKAGE) {
  const cwd = folder(files);
  const cli = (line, env) => plugproof(line.split(' '), { cwd, env });
  assert.equal((await cli('keygen --out release')).code, 0);
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const predicate = () =>
    JSON.parse(Buffer.from(JSON.parse(read('e.json')).dsseEnvelope.payload, 'base64').toString()).predicate;
  return { cwd, cli, read, predicate };
}

test(
  'a tagged release is gated, packed and signed, and a stranger can check it',
  needs('git', 'bwrap', 'cosign'),
  async () => {
    const { cwd, cli, read, predicate } = await project({
      ...PACKAGE,
      'request.json': {
        goal: 'Echo',
        gather: [{ id: 'a', tool: 'echo', args: { text: 'hi' }, expect: { text: 'hi' } }],
      },
    });
    const git = (line) =>
      execFileSync('git', `-c user.name=t -c user.email=t@example.test ${line}`.split(' '), {
        cwd,
        env: { PATH: process.env.PATH },
      });
    for (const line of ['init -q', 'add notes request.json', 'commit -qm Release']) git(line);
    const gate = `gate notes ${SIGN} --pack notes.tgz --audit audit.jsonl --output notes/report.md --scenario request.json`;
    assertExit(await cli(gate), 3, /no tag/);
    git('tag v1.0.0');
    assertExit(await cli(gate), 0);
    const { artifacts, report } = predicate();
    assert.deepEqual(
      [artifacts[0].git.tags, artifacts[0].git.clean, report.scenario.claims[0].text],
      [['v1.0.0'], true, '{"text":"hi"}'],
    );
    assert.match(report.plan.digest, /^sha256:/);

    const verify = 'verify e.json --key release.pub --target notes --target notes.tgz';
    assertExit(await cli(`${verify} --require-sandbox --max-age 1d --audit audit.jsonl`), 0, /VERIFIED: ready/);
    const cosign =
      'verify-blob-attestation --key release.pub --bundle e.json --type urn:plugproof:gate:v1 --insecure-ignore-tlog notes.tgz';
    const offline = '--unshare-net --ro-bind / / --dev /dev'.split(' ');
    assert.equal(
      spawnSync(findProgram('bwrap'), [...offline, findProgram('cosign'), ...cosign.split(' ')], {
        cwd,
        env: { HOME: cwd },
      }).status,
      0,
    );

    await cli('keygen --out other --type p256');
    assertExit(await cli(verify.replace('release.pub', 'other.pub')), 1, /signed with another key/);
    writeFiles(cwd, {
      'edited.json': read('e.json').replace('"payload":"ey', '"payload":"ez'),
      'notes/server.mjs': `${SERVER}\n`,
    });
    assertExit(await cli(verify.replace('e.json', 'edited.json')), 1, /edited after signing/);
    assertExit(await cli(verify), 1, /notes is not the target that was tested/);
  },
);

test('evidence of a failed gate is written, and never verifies as ready', async () => {
  const { cli } = await project({
    ...PACKAGE,
    'notes/server.mjs': executable('#!/usr/bin/env node\nprocess.exit(1);\n'),
  });
  assertExit(await cli(`gate notes ${SIGN}`), 1);
  const result = await cli('verify e.json --key release.pub --target notes --format json');
  assert.deepEqual([result.code, result.json().checks.map(({ status }) => status)], [1, ['pass', 'pass', 'fail']]);
});

test('a signing key reaches neither npm, nor git, nor the server', needs('git', 'npm'), async () => {
  const spy = (name) =>
    executable(`#!/bin/sh\n(echo ran ${name}; env) >> "$(dirname "$0")/seen"\nexec "${findProgram(name)}" "$@"\n`);
  const { cwd, cli, read } = await project({
    ...PACKAGE,
    'notes/server.mjs': executable(
      `${SERVER}\nif (JSON.stringify(process.env).includes('PRIVATE')) process.exit(1);\n`,
    ),
    'bin/git': spy('git'),
    'bin/npm': spy('npm'),
  });
  execFileSync('git', ['init', '-q'], { cwd });
  const env = { RELEASE: read('release.key'), PATH: join(cwd, 'bin') + delimiter + process.env.PATH };
  const gate = 'gate notes --sign-env RELEASE --evidence e.json --allow-dirty --allow-untagged';
  assertExit(await cli(`${gate} --env RELEASE`, env), 2);
  assertExit(await cli(`gate ${SIGN} -- node notes/server.mjs`), 2, /a folder that the server can read/);
  assert.equal(existsSync(join(cwd, 'e.json')), false);
  assertExit(await cli(`${gate} --sandbox none`, env), 0);
  assert.match(read('bin/seen'), /ran git/);
  assert.doesNotMatch(read('bin/seen'), /PRIVATE/);
  assertExit(
    await cli('verify e.json --key release.pub --target notes --require-sandbox'),
    1,
    /did not run in a verified sandbox/,
  );
});

test('8 commands that share one audit file give a log that verifies', async () => {
  const cwd = folder(PACKAGE);
  await Promise.all(
    Array.from({ length: 8 }, (_, n) => plugproof(['check', 'notes', '--audit', 'a.jsonl', '-o', `${n}.txt`], { cwd })),
  );
  assertExit(await plugproof(['verify', '--audit', 'a.jsonl'], { cwd }), 0, /24 events in 8 sessions/);
});
