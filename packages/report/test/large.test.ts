import assert from 'node:assert/strict';
import { test } from 'node:test';
import { render } from '../src/index.ts';
import { areas, finding, report, target } from './reports.ts';

const failing = (path, more) =>
  target({ path, verdict: 'fail', servers: [], areas: areas({ manifest: { status: 'fail', errors: 1 } }), ...more });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const unloaded = [{ host: 'codex', status: 'does-not-load', targeted: true, reasons: ['no name'] }];
const error = (message, more) => finding({ rule: 'manifest/invalid-path', message, snippet: undefined, ...more });

const LARGE = report({
  command: 'check',
  verdict: 'fail',
  targets: [
    ...times(200, (index) => failing(`backups/old/p${index}`)),
    ...times(50, (index) => target({ path: `plugins/p${index}`, servers: [] })),
    failing('plugins/z', { compatibility: unloaded }),
  ],
  findings: [
    ...times(200, (index) => error(`"skills/s${index}" does not start with ./`)),
    error('"../a" leads out of the plugin'),
    error('it has no name', { rule: 'manifest/missing-field', effect: 'reject' }),
  ],
});

test('a large result leads with what does not load, folds like targets, and keeps causes apart', async () => {
  const text = await render(LARGE, 'text');
  const lines = text.split('\n');
  assert.match(lines[0], /^✗ plugins\/z +does not load in Codex/);
  assert.equal(lines[1], '✗ 200 targets  manifest errors');
  assert.deepEqual(
    lines.filter((line) => line.startsWith('error ')),
    ['error manifest/missing-field', 'error manifest/invalid-path', 'error manifest/invalid-path'],
  );
  assert.ok(lines.length < 60, text);
});

test('ignore is suggested only for a folder that holds most failures, and is not the whole repository', async () => {
  assert.match(await render(LARGE, 'text'), /200 of the 201 .* "ignore": \["backups\/old\/\*\*"\]/);
  const all = { ...LARGE, targets: times(20, (index) => failing(`plugins/p${index}`)) };
  const few = { ...LARGE, targets: [...LARGE.targets.slice(200), ...all.targets.slice(0, 6)] };
  for (const each of [all, few]) assert.doesNotMatch(await render(each, 'text'), /"ignore"/);
});

test('a host that is not addressed does not read as a failure', async () => {
  assert.match(await render(report(), 'text'), /not made for: Cursor\n/);
  for (const format of ['text', 'markdown']) assert.doesNotMatch(await render(report(), format), /does not load/);
  const other = { host: 'cursor', status: 'partial', targeted: false, reasons: ['drops a skill'] };
  const partly = report({ targets: [target({ compatibility: [...unloaded, other] })] });
  assert.match(await render(partly, 'text'), /not made for: Cursor\n/);
  assert.match(
    await render(partly, 'text', { verbose: true }),
    /not made for, and loads in part: Cursor — drops a skill/,
  );
});

test('the hooks of many targets are not listed as counts', async () => {
  const notChecked = ['4 hooks', '1 hook'].map((what) => ({ code: 'hooks-not-run', what, reason: 'gate runs them' }));
  assert.match(await render({ ...LARGE, notChecked }, 'text'), /Not checked +hooks: gate runs them/);
});

test('a finding says that it can be fixed, and SARIF carries the edit', async () => {
  const span = { line: 2, column: 14, endLine: 2, endColumn: 14 };
  const edits = (edit) => report({ findings: [error('no ./', { edits: [{ file: 'a b/plugin.json', ...edit }] })] });
  const fixes = async (edit) => JSON.parse(await render(edits(edit), 'sarif')).runs[0].results[0].fixes;
  const [{ artifactChanges }] = await fixes({ kind: 'replace', ...span, text: './' });
  assert.deepEqual(artifactChanges, [
    {
      artifactLocation: { uri: 'a%20b/plugin.json' },
      replacements: [
        {
          deletedRegion: { startLine: 2, startColumn: 14, endLine: 2, endColumn: 14 },
          insertedContent: { text: './' },
        },
      ],
    },
  ]);
  assert.equal(await fixes({ kind: 'make-executable' }), undefined);
  assert.match(await render(edits({ kind: 'make-executable' }), 'text'), /--fix mends 1 finding/);
});
