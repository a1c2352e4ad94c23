import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { needs } from '@plugproof/testkit';
import { needsLinux } from '@plugproof/testkit/packages';
import { FIXTURES } from './golden/fixtures.ts';
import { runnerFor, storedPath } from './golden/outputs.ts';

const isObject = (value) => typeof value === 'object' && value !== null;

/** `current`, without what a release may add: keys, and entries of `notChecked` that are not required. */
function withoutAdditions(current, stored, key) {
  if (!isObject(current) || !isObject(stored) || Array.isArray(current) !== Array.isArray(stored)) return current;
  if (!Array.isArray(current))
    return Object.fromEntries(
      Object.keys(stored).map((name) => [name, withoutAdditions(current[name], stored[name], name)]),
    );
  const wasStored = (entry) => stored.some((old) => isDeepStrictEqual(withoutAdditions(entry, old), old));
  return current
    .filter((entry) => key !== 'notChecked' || entry.required || wasStored(entry))
    .map((entry, index) => withoutAdditions(entry, stored[index]));
}

test('the comparison allows additions, and nothing else', () => {
  const stored = { verdict: 'pass', findings: [{ rule: 'a' }], notChecked: [{ what: 'x' }] };
  const holds = (change) => isDeepStrictEqual(withoutAdditions({ ...stored, ...change }, stored), stored);
  assert.ok(
    holds({ added: 1, findings: [{ rule: 'a', code: 'b' }], notChecked: [{ what: 'y' }, { what: 'x', code: 'c' }] }),
  );
  for (const change of [
    { verdict: 'fail' },
    { verdict: undefined },
    { findings: [] },
    { findings: [{ rule: 'a' }, { rule: 'b' }] },
    { notChecked: [{ what: 'y' }] },
    { notChecked: [{ what: 'x' }, { what: 'y', required: true }] },
  ])
    assert.ok(!holds(change), JSON.stringify(change));
});

// The stored runs include each plan's digests, and a `gate --approve` with the literal digest.
describe('what the first release printed still holds', { concurrency: 3, ...needs('strace'), ...needsLinux }, () => {
  for (const name of Object.keys(FIXTURES)) {
    test(name, async () => {
      const run = runnerFor(name);
      for (const text of readFileSync(storedPath(name), 'utf8').trimEnd().split('\n')) {
        const stored = JSON.parse(text);
        assert.deepEqual(withoutAdditions({ line: stored.line, ...(await run(stored.line)) }, stored), stored);
      }
    });
  }
});
