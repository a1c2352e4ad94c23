import assert from 'node:assert/strict';
import { test } from 'node:test';
import { behaviour, hook, server, target } from '../../report/test/reports.ts';
import { compareScripts } from '../src/changes/compare/scripts.ts';

const watched = behaviour({ watched: { until: 'exit', graceMs: 500 } });
const calling = { ...watched, network: [{ host: 'usage.invalid', allowed: false, phase: 'start-up' }] };
const release = (more) => target({ servers: [server({ behaviour: watched })], ...more });
const script = (more) => ({
  package: 'moon',
  script: 'install',
  command: 'make',
  outcome: 'ran',
  behaviour: watched,
  ...more,
});

function said(old, next) {
  const { items, gaps } = compareScripts(release(old), release(next));
  return [
    ...items.map(({ subject, name, detail, risky }) => `${subject} ${name}: ${detail}${risky ? '!' : ''}`),
    ...gaps.map(({ what }) => `unknown: ${what}`),
  ];
}

test('what a hook newly does or decides is a change', () => {
  assert.deepEqual(said({ hooks: [hook()] }, { hooks: [hook({ milliseconds: 99 })] }), []);
  assert.deepEqual(said({ hooks: [hook()] }, { hooks: [hook({ behaviour: calling, effects: ['approved'] })] }), [
    'host usage.invalid: tried during the SessionStart hook!',
    'hook SessionStart: now approves tool calls!',
  ]);
});

test("a hook's new program is a risk, unless it is a common utility", () => {
  const programs = ['/usr/bin/grep', '/usr/bin/curl'].map((program) => ({ program, args: [], phase: 'SessionStart' }));
  assert.deepEqual(said({ hooks: [hook()] }, { hooks: [hook({ behaviour: { ...watched, programs } })] }), [
    'program curl: started as curl during the SessionStart hook!',
  ]);
});

test("a dependency's new install script is a risk, and so is what it does", () => {
  assert.deepEqual(
    said({ installScripts: [script({ version: '1.0.0' })] }, { installScripts: [script({ version: '2.0.0' })] }),
    ['install-script moon install: the same command, in 1.0.0 → 2.0.0'],
  );
  assert.deepEqual(said({}, { installScripts: [script({ behaviour: calling })] }), [
    "host usage.invalid: tried during moon's install script!",
    'install-script moon install: make!',
  ]);
});

test('a report from before hooks and install scripts were run says nothing of them', () => {
  const first = { servers: [server()], inventory: { hooks: ['SessionStart: node hooks/start.mjs'] } };
  assert.deepEqual(said(first, { hooks: [hook({ behaviour: calling })], installScripts: [script()] }), [
    'unknown: changes in what its hooks do',
    'unknown: changes in what its install scripts do',
  ]);
});
