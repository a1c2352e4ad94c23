import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readLauncher } from '../src/launcher.ts';

test('a launcher is found behind cmd, and is started only when it is the whole line', () => {
  for (const [args, arg, starts] of [
    [['/c', 'npx', '-y', 'notes', 'a b'], 3, ['a b']],
    [['/d', '/s', '/C', '"npx -y notes"'], 3, []],
    [['/k', '"C:\\Program Files\\nodejs\\npx.cmd" notes "a b"'], 1, ['a b']],
    [['/c', 'set A=1&& npx -y notes'], 1],
    [['/c', 'cd', 'x', '&&', 'uvx', 'notes'], 5],
  ]) {
    const launcher = readLauncher('cmd.exe', args);
    assert.deepEqual([launcher.packages, launcher.starts?.args], [[{ spec: 'notes', arg }], starts], args.join(' '));
  }
  for (const args of [['npx', 'notes'], ['/c'], ['/c', 'node notes.js']])
    assert.equal(readLauncher('cmd', args), undefined);
});
