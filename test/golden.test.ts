import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { needs } from '@plugproof/testkit';
import { needsLinux } from '@plugproof/testkit/packages';
import { FIXTURES } from './golden/fixtures.ts';
import { runnerFor, storedPath } from './golden/outputs.ts';

const isObject = (value) => typeof value === 'object' && value !== null;

/** `current`, without what a release may add: keys, hosts, areas, checks, and entries of `notChecked` that are not required. */
function withoutAdditions(current, stored, key) {
  if (!isObject(current) || !isObject(stored) || Array.isArray(current) !== Array.isArray(stored)) return current;
  if (!Array.isArray(current))
    return Object.fromEntries(
      Object.keys(stored).map((name) => [name, withoutAdditions(current[name], stored[name], name)]),
    );
  const wasStored = (entry) => stored.some((old) => isDeepStrictEqual(withoutAdditions(entry, old), old));
  return current
    .filter((entry) => key !== 'notChecked' || entry.required || wasStored(entry))
    .filter((entry) => !(key === 'compatibility' && entry.host === 'copilot-cli'))
    .filter((entry) => key !== 'scorecard' || stored.some(({ id }) => id === entry.id))
    .filter((entry) => !(key === 'areas' && entry.area === 'hooks'))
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

// The stored runs are never rewritten. Where one has a wrong result, a file in `corrections` puts the right one in.
const CORRECTIONS = join(import.meta.dirname, 'golden/corrections');
const corrections = await Promise.all(
  readdirSync(CORRECTIONS)
    .filter((file) => file.endsWith('.ts'))
    .map(async (file) => [file, (await import(`./golden/corrections/${file}`)).default]),
);

const storedRuns = (name) =>
  readFileSync(storedPath(name), 'utf8')
    .trimEnd()
    .split('\n')
    .map((text) => JSON.parse(text));

test('each correction changes a stored run', () => {
  for (const [file, correct] of corrections) {
    const changes = (name) => (stored) => {
      const copy = structuredClone(stored);
      correct(copy, name);
      return !isDeepStrictEqual(copy, stored);
    };
    assert.ok(
      Object.keys(FIXTURES).some((name) => storedRuns(name).some(changes(name))),
      file,
    );
  }
});

// The stored runs include each plan's digests, and a `gate --approve` with the literal digest.
describe('what the first release printed still holds', { concurrency: 3, ...needs('strace'), ...needsLinux }, () => {
  for (const name of Object.keys(FIXTURES)) {
    test(name, async () => {
      const run = runnerFor(name);
      for (const stored of storedRuns(name)) {
        for (const [, correct] of corrections) correct(stored, name);
        assert.deepEqual(withoutAdditions({ line: stored.line, ...(await run(stored.line)) }, stored), stored);
      }
    });
  }
});
