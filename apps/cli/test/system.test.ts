import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { CLI, folder, plugproof, REPOSITORY, symlink } from '@plugproof/testkit';
import { assertExit } from '@plugproof/testkit/exit';

const NOTES = join(REPOSITORY, 'examples/notes');
const posix = { skip: process.platform === 'win32' && 'needs a POSIX shell' };

function after(setUp, ...args) {
  const options = { cwd: folder(), encoding: 'utf8', detached: true };
  const run = spawnSync('/bin/sh', ['-c', `${setUp} && exec "$@"`, 'sh', process.execPath, CLI, ...args], options);
  return { code: run.status, stdout: run.stdout, stderr: run.stderr };
}

test('a working folder that was deleted is named as the cause, and help needs none', posix, () => {
  for (const args of [['check', NOTES], ['gate'], ['sync'], ['keygen', '--out', 'k'], ['verify', '--audit', 'a']])
    assertExit(after('rmdir "$PWD"', ...args), 2, /^plugproof: the working folder has been deleted/);
  assertExit(after('rmdir "$PWD"', 'check', '--help'), 0);
});

test('too few file descriptors stop a command before it judges anything', posix, () => {
  for (const [limit, ...args] of [
    [28, 'check', NOTES],
    [28, 'sync', NOTES],
    [28, 'verify', '--audit', 'a'],
    [64, 'gate', NOTES],
  ]) {
    const run = after(`ulimit -n ${limit}`, ...args);
    assertExit(run, 2, /^plugproof: too many open files\n.*ulimit -n/);
    assert.equal(run.stdout, '');
  }
  assertExit(after('ulimit -n 64', 'check', NOTES), 0);
});

test('a link that loops is named by sync and import', posix, async () => {
  const cwd = folder({ loop: symlink('loop') });
  for (const args of [
    ['sync', 'loop'],
    ['sync', 'loop/a'],
    ['import', 'loop', '--tools', 'a'],
  ])
    assertExit(await plugproof(args, { cwd }), 2, /^plugproof: loop\S*: its symbolic links loop/);
});
