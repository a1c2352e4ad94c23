import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadTargets } from '@plugproof/engine/internal';
import { applyRules } from '../../rules/src/apply.ts';
import { folder } from './folders.ts';

/** Writes the files to a real folder and reads every package in it. */
export async function targetsOf(files, { target = '.', ...options } = {}) {
  const loaded = await loadTargets([target], options, { cwd: folder(files), env: process.env });
  return Promise.all(loaded.targets.map(async (found) => ({ ...found, target: await found.read() })));
}

/** The findings of some rules for a fixture. `options`: `target`, `hosts`, `bin`, and further `facts`. */
export async function findingsOf(rules, files, { facts = {}, ...options } = {}) {
  const targets = await targetsOf(files, options);
  return targets.flatMap(({ target, path, folder }) => applyRules(rules, { target, ...facts }, { path, folder }));
}

/**
 * `passes`: maps of files that must give no finding. `fails`: `{ files, count = 1, message: /…/, facts, …fields }`,
 * where `at` is the first hit's JSON pointer and other fields (`file`, `line`, `severity`, `hosts`) are the finding's.
 */
export function testRule(rule, { passes, fails }) {
  test(rule.id, async () => {
    assert.ok(passes.length > 0 && fails.length > 0, 'a rule needs a passing and a failing fixture');
    for (const [index, files] of passes.entries()) {
      assert.deepEqual(
        (await findingsOf([rule], files)).map((found) => found.message),
        [],
        `passes[${index}]`,
      );
    }
    for (const [index, { files, count = 1, message, at, facts, ...fields }] of fails.entries()) {
      const hits = [];
      const spy = {
        ...rule,
        check(given) {
          const own = [...rule.check(given)];
          hits.push(...own);
          return own;
        },
      };
      const findings = await findingsOf([spy], files, { facts });
      assert.equal(
        findings.length,
        count,
        `fails[${index}]: ${JSON.stringify(findings.map((found) => found.message))}`,
      );
      if (message) assert.match(findings[0].message, message, `fails[${index}]`);
      if (at !== undefined) assert.equal(hits[0].at?.pointer, at, `fails[${index}]`);
      for (const [key, value] of Object.entries(fields))
        assert.deepEqual(findings[0][key], value, `fails[${index}].${key}`);
    }
  });
}
