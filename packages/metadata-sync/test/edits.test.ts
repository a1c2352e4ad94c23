import assert from 'node:assert/strict';
import { lstatSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { executable, folder, symlink } from '@plugproof/testkit';
import { applyEdits, textEdit } from '../src/index.ts';

const edit = (file, before, after) => ({ file, before: before && Buffer.from(before), after: Buffer.from(after) });
const EDITS = [edit('a', 'one', 'ONE'), edit('new/deep/c', undefined, 'three'), edit('link', 'two', 'TWO')];
const start = () => folder({ a: executable('one'), 'sub/b': 'two', link: symlink('sub/b') });
const state = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true }).map((name) => {
      const stats = lstatSync(join(root, name));
      return [name, [stats.mode, stats.isFile() && readFileSync(join(root, name), 'utf8')]];
    }),
  );

test('writes every file, and keeps modes and links', () => {
  const cwd = start();
  const { mode } = statSync(join(cwd, 'a'));
  applyEdits(EDITS, { cwd });
  const after = state(cwd);
  assert.deepEqual(Object.keys(after).sort(), [
    'a',
    'link',
    'new',
    join('new/deep'),
    join('new/deep/c'),
    'sub',
    join('sub/b'),
  ]);
  assert.deepEqual(after.a, [mode, 'ONE']);
  assert.equal(after[join('sub/b')][1], 'TWO');
  assert.ok(lstatSync(join(cwd, 'link')).isSymbolicLink());
});

test('a fault at any write leaves everything as it was', () => {
  let writes = 0;
  applyEdits(EDITS, { cwd: start(), beforeWrite: () => writes++ });
  assert.equal(writes, 8);
  for (let failing = 0; failing < writes; failing++) {
    const cwd = start();
    const before = state(cwd);
    let count = 0;
    const beforeWrite = () => {
      if (count++ === failing) throw Object.assign(new Error('full'), { code: 'ENOSPC' });
    };
    assert.throws(() => applyEdits(EDITS, { cwd, beforeWrite }), {
      code: 'not-written',
      message: /disk is full; no file was changed/,
    });
    assert.deepEqual(state(cwd), before, `write ${failing}`);
  }
});

test('refuses a file that changed meanwhile, even at the last moment', () => {
  const cwd = start();
  assert.throws(() => applyEdits([edit('a', undefined, 'x')], { cwd }), /a: it changed after it was read/);
  const beforeWrite = (step, file) =>
    step === 'replace' && file === 'link' && writeFileSync(join(cwd, 'sub/b'), 'theirs');
  assert.throws(() => applyEdits(EDITS, { cwd, beforeWrite }), /link: it changed/);
  assert.deepEqual([state(cwd).a[1], state(cwd)[join('sub/b')][1]], ['one', 'theirs']);
});

test('refuses two different edits of one file', () => {
  assert.throws(() => applyEdits([edit('sub/b', 'two', 'x'), edit('link', 'two', 'y')], { cwd: start() }), /same file/);
});

test('a text edit keeps the encoding and the line endings', () => {
  for (const [mark, encoding] of [
    ['\ufeff', 'utf8'],
    ['\ufeff', 'utf16le'],
    ['', 'utf8'],
  ]) {
    const { after } = textEdit('f', Buffer.from(`${mark}aé\r\n`, encoding), (text) => `${text}b\n`);
    assert.deepEqual(Buffer.from(after), Buffer.from(`${mark}aé\r\nb\r\n`, encoding));
  }
  assert.throws(() => textEdit('f', Buffer.from([0x61, 0xe9]), (text) => text), { code: 'malformed' });
});
