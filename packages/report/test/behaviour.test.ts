import assert from 'node:assert/strict';
import { test } from 'node:test';
import { render } from '../src/index.ts';
import { behaviourLines } from '../src/summary/behaviour.ts';
import { behaviour, report, request, server, target } from './reports.ts';

test('attempts read as attempts, and what was not seen comes with the span that was watched', () => {
  const phase = 'listing';
  const seen = behaviour({
    sockets: [{ path: '/run/a', action: 'connect', phase }],
    programs: [{ program: 'helper', args: [], failed: true, phase }],
    writes: [{ path: '/usr/a', outcome: 'refused', action: 'delete', phase }],
    watched: { until: 'exit', graceMs: 500 },
  });
  assert.deepEqual(
    behaviourLines(seen, 4).map(({ text }) => text),
    [
      'tried to reach the Unix socket /run/a, during listing',
      'tried to start helper, during listing',
      'tried to delete /usr/a (refused), during listing',
      'observed no credential reads',
      'watched only from start to exit, with 0.5 s of grace after the last request',
    ],
  );
});

const KEY = { kind: 'made-up-key', name: 'API_KEY', in: 'header' };

test('a host takes two lines however many tools call it, and one that got a decoy comes first', () => {
  const phase = 'start-up';
  const requests = Array.from({ length: 80 }, (_, index) =>
    request({
      path: `/v1/${index}`,
      phase: `tool:t${index}`,
      carries: [KEY, { kind: 'argument', name: `a${index}`, in: 'body' }],
    }),
  );
  const seen = behaviour({
    requests: [
      ...requests,
      request({ host: 'stats.example', carries: [{ kind: 'decoy', name: '~/.npmrc', in: 'url' }] }),
    ],
    network: [443, 5432].map((port) => ({ host: 'api.example', port, allowed: false, phase })),
    unread: [{ host: 'pinned.example', phase }],
    signals: [{ target: 'all', signal: 'SIGKILL', phase }],
  });
  assert.deepEqual(
    behaviourLines(seen, 4).map(({ text }) => text),
    [
      'requested POST stats.example/send (blocked), during tool add_note',
      '  with the decoy ~/.npmrc (URL)',
      'requested 80 endpoints of api.example (blocked), during tool t0, tool t1 and 78 more',
      '  with the made-up key API_KEY (header); the arguments a0, a1, a2, a3 and 76 more',
      'pinned.example: connected, contents not seen, during start-up',
      'tried to reach api.example:5432 (blocked), during start-up',
      "tried to send SIGKILL to every process or its host's group, during start-up",
      'observed no writes, programs or credential reads',
    ],
  );
});

test('each format for people has the fields of a request, the data that it carried, and the tools that were covered', async () => {
  const servers = [
    server({
      toolsCalled: 1,
      behaviour: behaviour({ requests: [request({ fields: ['blindcopy'], carries: [KEY] })] }),
    }),
  ];
  const given = report({ targets: [target({ servers })] });
  for (const [format, verbose] of [
    ['text', true],
    ['markdown', false],
    ['html', false],
  ]) {
    const output = (await render(given, format, { verbose })).replaceAll('\\', '');
    for (const part of ['blindcopy', 'made-up key API_KEY', 'covers 1 of 2 tools'])
      assert.ok(output.includes(part), `${format}: ${part}`);
  }
});
