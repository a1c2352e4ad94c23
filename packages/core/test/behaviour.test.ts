import assert from 'node:assert/strict';
import { test } from 'node:test';
import { combineBehaviour } from '../src/internal.ts';

const EMPTY = { channels: {}, network: [], writes: [], programs: [], credentials: [], leaks: [], truncated: false };
const wrote = (path, outcome = 'written') => ({ path, outcome, phase: 'start-up' });
const pathsAfter = (paths, more) =>
  combineBehaviour([{ ...EMPTY, writes: paths.map((path) => wrote(path)), ...more }]).writes.map(({ path }) => path);
const many = (name) => Array.from({ length: 3000 }, (_, index) => name(index));

test('events are in the order of their phases, and within one, of their names', () => {
  const network = ['start-up b', 'start-up a', 'listing a', 'start-up b'].map((line) => {
    const [phase, host] = line.split(' ');
    return { host, allowed: false, phase };
  });
  assert.deepEqual(combineBehaviour([{ ...EMPTY, network }]).network, [network[1], network[0], network[2]]);
});

test('random parts of names become a star, and other names stay', () => {
  for (const [path, expected = path] of [
    ['/tmp/tides-Ab3xYz/a.json', '/tmp/tides-*/a.json'],
    ['/tmp/tmpab_cdefg.sqlite', '/tmp/tmp*.sqlite'],
    ['/tmp/tsx-65532/14.pipe', '/tmp/tsx-*/*.pipe'],
    ['~/.tides/0b1f6c1e-aaaa-4bbb-8ccc-dddddddddddd.json', '~/.tides/*.json'],
    ['~/.tides/2031-05-06T07-08-09-123Z.log', '~/.tides/*.log'],
    ['~/.tides/state.json.1798524440123', '~/.tides/state.json.*'],
    ['/tmp/pymp-_qzg_1_8/listener-wcgz_jq3', '/tmp/pymp-*/listener-*'],
    [`~${'/a'.repeat(2000)}`, `~${'/a'.repeat(23)}/**`],
    ['/tmp/payload.sh'],
    ['/tmp/playwright/myNotes.sqlite'],
    ['~/.tides/v2/index.sqlite3'],
  ]) {
    assert.deepEqual(pathsAfter([path]), [expected]);
  }
});

test('a name from mkdtemp is folded even when it spells a word, in arguments too', () => {
  const programs = [{ program: '/bin/cat', args: ['--in=/tmp/x-garden/a', 'garden'], phase: 'start-up' }];
  const joined = combineBehaviour([
    { ...EMPTY, programs, writes: [wrote('/tmp/x-garden/a')], temporary: ['/tmp/x-garden'] },
  ]);
  assert.deepEqual([joined.writes[0].path, joined.programs[0].args], ['/tmp/x-*/a', ['--in=/tmp/x-*/a', 'garden']]);
  assert.ok(!('temporary' in joined));
});

test('the time of the run is folded, in paths and in arguments', () => {
  const args = [
    '@1798577690',
    '--since=2026-12-29T20:54:51+00:00',
    '~/a-20261229-205451.md',
    '2026-12-29',
    '1024',
    '/?state=x7-Q&a=b',
  ];
  const programs = [{ program: '/bin/date', args, phase: 'Stop' }];
  const joined = combineBehaviour([{ ...EMPTY, programs, writes: [wrote('~/2026-12-29T20_51_33_843Z-debug.log')] }]);
  assert.deepEqual(joined.programs[0].args, ['@*', '--since=*', '~/a-*.md', '*', '1024', '/?state=*&a=b']);
  assert.equal(joined.writes[0].path, '~/*-debug.log');
});

test('a name from mkdtemp is folded in any folder, but a lasting folder with the same permissions is not', () => {
  const lasting = ['~/.OpenAI', '~/.tides-server', '~/mcp-oauth2', '~/tides-Server'];
  const temporary = ['<project>/tides-KbvYhT', ...lasting, '~/tides-eop4ad', '~/tides-Dkwvat'];
  const programs = [{ program: '/bin/ls', args: ['/home/sandbox/tides-eop4ad', 'tides-KbvYhT/a'], phase: 'start-up' }];
  const writes = temporary.map((path) => wrote(`${path}/a`));
  const joined = combineBehaviour([{ ...EMPTY, programs, writes, temporary }]);
  assert.deepEqual(
    joined.writes.map(({ path }) => path),
    ['<project>/tides-*', '~/tides-*', ...lasting].map((path) => `${path}/a`).sort(),
  );
  assert.deepEqual(joined.programs[0].args, ['/home/sandbox/tides-*', 'tides-*/a']);
});

test('a crowded folder is folded, but not its odd file, its neighbours or a start-up file', () => {
  const letters = (index) => String(index).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);
  const crowds = [
    ...many((n) => `/tmp/f${n}`),
    ...many((n) => `~/.cache/${letters(n)}`),
    ...many((n) => `~/.ssh/${letters(n)}`),
  ];
  assert.deepEqual(pathsAfter([...crowds, '/tmp/odd.sh', '~/notes', '~/.ssh/authorized_keys']), [
    '/tmp/f*',
    '/tmp/odd.sh',
    '~/.cache/**',
    '~/.ssh/**',
    '~/.ssh/authorized_keys',
    '~/notes',
  ]);
});
