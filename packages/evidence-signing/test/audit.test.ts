import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder } from '@plugproof/testkit';
import fc from 'fast-check';
import { encodeEvent } from '../src/audit-event.ts';
import { openAuditLog, verifyAuditLog } from '../src/index.ts';

const newFile = () => join(folder(), 'audit.jsonl');
const linesOf = (file) => readFileSync(file, 'utf8').trimEnd().split('\n');
const check = (lines, head) => verifyAuditLog(Buffer.from(`${lines.join('\n')}\n`), head);

function session(file = newFile()) {
  const log = openAuditLog(file);
  for (const type of ['start', 'launch', 'call', 'end']) log.record(type, { outcome: 'ok', note: 'é' });
  log.close();
  return { file, lines: linesOf(file), head: log.head() };
}

test('each event names the hash of the one before', () => {
  const { lines, head } = session();
  const events = lines.map((line) => JSON.parse(line));
  assert.deepEqual(
    events.map(({ seq, prev }) => [seq, prev]),
    events.map((_, n) => [n + 1, events[n - 1]?.hash ?? null]),
  );
  assert.deepEqual(
    check(lines, head).map(({ status }) => status),
    ['pass', 'pass'],
  );
});

test('an edited, missing, reordered or repeated event is named, once', () => {
  const [a, b, c, d] = session().lines;
  const rehashed = encodeEvent({ ...JSON.parse(b), data: {} }).line;
  for (const [lines, expected] of [
    [[a, b.replace('"ok"', '"failed"'), c, d], /^line 2: the event was edited$/],
    [[a, b, c, d.replace('"ok"', '"failed"')], /^line 4: the event was edited$/],
    [[a, rehashed, c, d], /^line 2: the event was edited, since/],
    [[a, c, d], /^line 2: event 2 of session \S+ is missing$/],
    [[c, d], /^line 1: events 1 to 2 of session \S+ are missing$/],
    [[a, c, b, d], /^line 3: .* reordered$/],
    [[a, b, b, c, d], /^line 3: .* repeated$/],
    [[a, b, '{}', c, d], /^line 3: not an audit event$/],
  ]) {
    const [{ status, detail }] = check(lines);
    assert.equal(status, 'fail');
    assert.match(detail.join('\n'), expected);
  }
});

test('a log that is cut off is never a pass, and fails against a signed head', () => {
  const { lines, head } = session();
  const [cut, signed] = check(lines.slice(0, -1), head);
  assert.deepEqual([cut.status, signed.code], ['incomplete', 'head-missing']);
  assert.match(cut.detail[0], /has no end event/);
  assert.equal(check([])[0].status, 'incomplete');
});

test('a torn last line is reported, and does not spoil the next session', () => {
  const { file, lines } = session();
  appendFileSync(file, lines[0].slice(0, 50));
  assert.deepEqual(verifyAuditLog(readFileSync(file))[0].detail, ['line 5: the last line is torn']);
  const [{ status, message, detail }] = check(session(file).lines);
  assert.deepEqual([status, detail], ['incomplete', ['line 5: the line is torn']]);
  assert.match(message, /8 events in 2 sessions/);
});

test('no change of one byte goes unnoticed', () => {
  const log = readFileSync(session().file);
  fc.assert(
    fc.property(fc.nat(log.length - 2), fc.integer({ min: 1, max: 255 }), (at, mask) => {
      const changed = Buffer.from(log);
      changed[at] ^= mask;
      return verifyAuditLog(changed)[0].status !== 'pass';
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test('payloads are kept only on request, and secrets never', () => {
  const logged = (payloads) => {
    const file = newFile();
    const log = openAuditLog(file, { payloads });
    log.conceal(['open sesame']);
    log.record('call', { reason: 'open sesame?', payload: { args: ['open sesame', 1] } });
    log.close();
    return JSON.parse(readFileSync(file, 'utf8')).data;
  };
  assert.deepEqual(logged(false), { reason: '[redacted]?' });
  assert.deepEqual(logged(true).payload, { args: ['[redacted]', 1] });
});

test('a log that cannot be kept is refused', () => {
  assert.throws(() => openAuditLog(join(folder(), 'no/audit.jsonl')), { code: 'not-written' });
  assert.throws(() => openAuditLog(folder()), { code: 'not-written' });
  assert.throws(() => openAuditLog(join(folder({ 'a.json': { a: 1 } }), 'a.json')), /holds something else/);
});

test('8 processes that write at once give unique (session, seq) pairs and a log that verifies', async () => {
  const file = newFile();
  const script = `
    import { openAuditLog } from ${JSON.stringify(new URL('../src/audit-log.ts', import.meta.url))};
    const log = openAuditLog(process.argv[1]);
    log.record('start', {});
    console.log('ready');
    process.stdin.resume().on('end', () => {
      for (let n = 0; n < 200; n++) log.record('call', { filler: 'x '.repeat(n * 50) });
      log.record('end', {});
      log.close();
    });`;
  const children = Array.from({ length: 8 }, () =>
    spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, file], {
      stdio: ['pipe', 'pipe', 'inherit'],
    }),
  );
  const exits = children.map((child) => once(child, 'exit'));
  await Promise.all(children.map((child, n) => Promise.race([once(child.stdout, 'data'), exits[n]])));
  for (const child of children) child.stdin.end();
  await Promise.all(exits);
  const events = linesOf(file)
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  assert.equal(new Set(events.map(({ session, seq }) => `${session} ${seq}`)).size, 8 * 202);
  assert.equal(verifyAuditLog(readFileSync(file))[0].message, '1616 events in 8 sessions, each chain intact');
});
