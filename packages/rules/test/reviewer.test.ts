import assert from 'node:assert/strict';
import { test } from 'node:test';
import { applyRules } from '../src/apply.ts';
import { loadAllRules } from '../src/catalog.ts';
import { trustScore } from '../src/security/trust.ts';

const rules = await loadAllRules();

/** The finding that a reviewer gets for one hit of a rule. */
function reviewed(id, hit = {}) {
  const rule = { ...rules.find((each) => each.id === id), needs: [], check: () => [{ message: 'm', ...hit }] };
  return applyRules([rule], {}, { path: '.', reviewing: true })[0];
}

test('housekeeping is a note for a reviewer, unless a user would notice it', () => {
  for (const [id, hit, severity] of [
    ['metadata/server-version', {}, 'note'],
    ['metadata/version-mismatch', {}, 'note'],
    ['manifest/registry-rule', { effect: 'reject' }, 'note'],
    ['packaging/junk', {}, 'note'],
    ['protocol/unknown-method', { severity: 'warning' }, 'note'],
    ['protocol/unknown-method', { severity: 'error' }, 'error'],
    ['manifest/too-long', { effect: 'skip' }, 'warning'],
    ['protocol/stdin-close', {}, 'warning'],
    ['packaging/missing-import', {}, 'error'],
  ]) {
    assert.equal(reviewed(id, hit).severity, severity, id);
  }
});

test('a reviewer is spared no finding about security or behaviour', () => {
  for (const { id, severity } of rules.filter(({ id }) => /^(?:security|behaviour)\//.test(id)))
    assert.equal(reviewed(id).severity, severity, id);
});

test("no rule gives a reviewer its author's advice, but for what is the reader's own", () => {
  const kept = rules.filter(({ id }) => reviewed(id, { fix: 'Ship that file.' }).fix === 'Ship that file.');
  assert.deepEqual(kept.map(({ id }) => id).sort(), [
    'behaviour/cleanup-failed',
    ...['annotation', 'any', 'request', 'script', 'version-lowered', 'wording'].map((name) => `changes/${name}`),
    'manifest/expired-waiver',
    'manifest/unused-waiver',
  ]);
});

test('what a server was seen to do lowers its trust score', () => {
  for (const [rule, severity, score] of [
    ['behaviour/credential-leak', 'error', 70],
    ['behaviour/undeclared', 'error', 70],
    ['behaviour/credential-read', 'warning', 92],
    ['behaviour/ignores-sigterm', 'warning', 100],
    ['behaviour/network', 'note', 100],
    ['behaviour/cleanup-failed', 'error', 100],
  ]) {
    assert.equal(trustScore([{ rule, severity }]).score, score, rule);
  }
});
