import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findInlineShell } from '../src/inline-shell.ts';

/** Each text, and what Claude Code 2.1.358 ran for it. */
const OBSERVED = [
  ['!`a`', 'a'],
  ['x !`a` y', 'a'],
  ['    !`a`', 'a'],
  ['x !`a \\\nb` y', 'a \\\nb'],
  ['`x` !`a` `y`', 'a'],
  ['x `` !`a` `` y', 'a'],
  ['<!-- !`a` -->', 'a'],
  ['```markdown\n- x: !`a`\n```', 'a'],
  ['```!\na\nb\n```', 'a\nb'],
  ['x ```! a``` y', 'a'],
  ['````md\n```!\na\n```\n````', 'a'],
  ['---\ndescription: x !`a`\n---\nText.'],
  ['x=!`a`'],
  ['x \\!`a`'],
  ['(!`a`)'],
  ['x `!`a`` y'],
  ['x `y !` and `a`'],
  ['x `y !`a` z`'],
  ['x !` ` y'],
  ['~~~!\na\n~~~'],
];

test('inline shell is found where Claude Code runs it', () => {
  for (const [text, ...commands] of OBSERVED)
    assert.deepEqual(
      findInlineShell('a.md', text).map(({ command }) => command),
      commands,
      text,
    );
});

test('its place counts from the start of the file', () => {
  const text = '---\r\nname: a\r\n---\r\nNow: !`date`\r\n';
  const [{ at }] = findInlineShell('a.md', text);
  assert.equal(text.slice(at.offset, at.offset + at.length), '!`date`');
});
