import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isAhead } from '../src/versions/site.ts';

test("versions are ordered across npm's and Python's spellings", () => {
  const rising = [
    '1.0.0-beta.2',
    '1.0.0b10',
    '1.0.0rc1',
    '1.0.0',
    '1.0.0.post1',
    '1.0.0.post10',
    '1.0.1-post.1',
    '1.0.1',
  ];
  for (const [i, a] of rising.entries())
    for (const [j, b] of rising.entries()) assert.equal(isAhead(a, b), i > j, `${a} and ${b}`);
});
