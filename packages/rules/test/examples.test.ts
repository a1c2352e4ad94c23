import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { plugproof } from '@plugproof/testkit';
import { loadAllRules } from '../src/catalog.ts';
import { findFileSecrets } from '../src/security/detect/file-secrets.ts';
import { EXAMPLES, SHOWN_EXAMPLES } from './examples/index.ts';

const rules = await loadAllRules();
const brief = (findings) => findings.map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);

test('every rule has an example in test/examples, and every example a rule', () => {
  assert.deepEqual(Object.keys(EXAMPLES).sort(), rules.map(({ id }) => id).sort());
});

describe('the failing example gives the finding, and the passing one gives no fault', { concurrency: 4 }, () => {
  // An example that quotes a fault of the test server is run by the probe's faults.test.ts.
  for (const rule of rules.filter(({ id }) => EXAMPLES[id] && !EXAMPLES[id].fault)) {
    const { failing, passing, needs = {} } = EXAMPLES[rule.id];
    test(rule.id, needs, async () => {
      const [failed, passed] = await Promise.all([failing.findings(rule), passing.findings(rule)]);
      assert.ok(
        failed.some((finding) => finding.rule === rule.id),
        `the failing example gives only [${brief(failed)}]`,
      );
      assert.deepEqual(brief(passed.filter((finding) => finding.rule === rule.id || finding.severity !== 'note')), []);
    });
  }
});

test('what an example shows is short, differs between its sides, and has no secret or invisible character', () => {
  for (const [id, { failing, passing }] of Object.entries(SHOWN_EXAMPLES)) {
    assert.notDeepEqual(failing, passing, id);
    for (const parts of [failing, passing]) {
      const text = parts.map((part) => part.text).join('\n');
      assert.ok(text.trim() && text.split('\n').length <= 16, `${id} shows:\n${text}`);
      assert.doesNotMatch(text, /(?!\n)\p{C}/u, id);
      assert.deepEqual(findFileSecrets(Buffer.from(text), true), [], id);
    }
  }
});

test('explain prints the examples, as text and as JSON', async () => {
  const id = 'security/unpinned-launcher';
  const [text, json] = await Promise.all([plugproof(['explain', id]), plugproof(['explain', id, '--format', 'json'])]);
  assert.match(text.stdout, /\nFails:\n {2}\.mcp\.json\n.*"notes-mcp"\].*\nPasses:\n.*"notes-mcp@1\.4\.0"/s);
  assert.deepEqual(json.json()[0].examples.failing, SHOWN_EXAMPLES[id].failing);
});
