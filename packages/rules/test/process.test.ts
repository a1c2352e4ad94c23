import assert from 'node:assert/strict';
import { test } from 'node:test';
import { adviceFor } from '../src/process/advice.ts';
import { diagnose } from '../src/process/diagnose.ts';

const circumstances = { viaBin: true, skippedScripts: [], madeUp: [], given: [], listening: [], offline: true };
const dying = (head) => ({ exit: { code: 1 }, limitsHit: [], stderr: { head, tail: '', bytes: head.length } });

for (const [words, expected] of [
  ["ModuleNotFoundError: No module named 'mcp'", /^start$/],
  ['Error: getaddrinfo ENOTFOUND licence.invalid', /needs the network/],
  ['/usr/bin/env: ‘bun’: No such file or directory', /needs the program bun/],
  ['start.sh: line 3: exec: deno: not found', /needs the program deno/],
  ['Error: spawn kubectl ENOENT', /needs the program kubectl/],
  ["/usr/bin/env: 'tsx': No such file or directory", /^start$/],
]) {
  test(`the cause of "${words}"`, () => {
    const probe = { connected: false, failure: { kind: 'exited', connection: 0 } };
    const { cause, reason } = diagnose({ probe, processes: [dying(words)], circumstances });
    assert.match(reason ?? cause, expected);
  });
}

for (const [words, expected] of [
  ['Please provide a database URL as a command-line argument', /--arg VALUE/],
  ['Log in first, or pass `--access-token` / `ACME_ACCESS_TOKEN`.', /--env ACME_ACCESS_TOKEN=VALUE,/],
  ['Pass --api-key=$KEY or set the ACME_SECRET_KEY environment variable', /Pass --env ACME_SECRET_KEY=VALUE,/],
  ["Error: ENOENT: no such file or directory, open 'cities.json'", /relative path/],
]) {
  test(`the advice for "${words}"`, () => assert.match(adviceFor(dying(words), [words], circumstances), expected));
}

test("a refusal by the Seatbelt profile is not the server's failure", () => {
  const probe = { connected: false, failure: { kind: 'exited', connection: 0 } };
  const causeOn = (backend, words) =>
    diagnose({ probe, processes: [{ ...dying(words), backend }], circumstances }).cause;
  const refused = 'Error: listen EPERM: operation not permitted 127.0.0.1:3000';
  assert.deepEqual(
    [causeOn('seatbelt', refused), causeOn('bubblewrap', refused), causeOn('seatbelt', 'TypeError: x is undefined')],
    ['blocked', 'start', 'start'],
  );
});

test('a remote server that refuses is told apart by what it was sent', () => {
  const probe = { connected: false, failure: { kind: 'unauthorized', message: '401' } };
  const reasonFor = (more) => diagnose({ probe, processes: [], circumstances: { ...circumstances, ...more } }).reason;
  assert.match(reasonFor({}), /--header/);
  assert.match(reasonFor({ credentialsSent: true }), /did not accept/);
  assert.match(reasonFor({ madeUp: ['TOKEN'] }), /--env TOKEN/);
});
