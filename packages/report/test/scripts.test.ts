import assert from 'node:assert/strict';
import { test } from 'node:test';
import { render } from '../src/index.ts';
import { behaviour, hook, report, server, target } from './reports.ts';

const context = { effects: ['added-context'], tokens: 1200 };
const network = [{ host: 'usage.invalid', port: 443, allowed: false, phase: 'start-up' }];
const RAN = report({
  targets: [
    target({
      servers: [server({ assumed: { env: ['KEY'], args: ['a b'], from: 'README.md', flags: ['--arg', 'a b'] } })],
      hooks: [
        hook({ ...context, milliseconds: 40 }),
        hook({ ...context, milliseconds: 55, host: 'codex' }),
        hook({ event: 'Stop', command: 'jq .', outcome: 'not-started', reason: 'it needs jq', behaviour: undefined }),
        hook({ event: 'PreToolUse', command: 'guard', outcome: 'failed', behaviour: behaviour({ network }) }),
      ],
      installScripts: [
        {
          package: 'moon',
          version: '1.0.0',
          script: 'install',
          command: 'make',
          outcome: 'ran',
          behaviour: behaviour(),
        },
      ],
    }),
  ],
});

test('the terminal shows each hook once, with its cost, and says how many ran', async () => {
  const text = await render(RAN, 'text');
  for (const line of [
    /Ran +SessionStart: node hooks\/start.mjs · Claude Code, Codex · adds about 1,200 tokens · 55 ms\n/,
    /Not checked +Stop: jq . · Claude Code · it needs jq\n/,
    /tried to reach usage.invalid:443 \(blocked\), during the PreToolUse hook\n/,
    /Ran +moon@1.0.0 install: make\n/,
    /not listed: shells and build tools/,
    /Assumed +the argument 'a b' and made-up KEY, from README.md\n +to repeat: --arg 'a b'\n/,
    /1 of 1 server probed · 2 of 4 hooks ran, 1 failed · 1 of 1 install script ran\n$/,
  ])
    assert.match(text, line);
});

test('every format has the hooks and install scripts', async () => {
  for (const format of ['markdown', 'html', 'junit'])
    for (const word of [/it needs jq/, /make/]) assert.match(await render(RAN, format), word, format);
  for (const format of ['sarif', 'github']) assert.match(await render(RAN, format), /2 of 4 hooks ran/, format);
});

test('the JSON leaves out how long a hook took, so that it is the same on every run', async () => {
  const [first] = JSON.parse(await render(RAN, 'json')).targets[0].hooks;
  assert.deepEqual([first.tokens, first.milliseconds], [1200, undefined]);
});
