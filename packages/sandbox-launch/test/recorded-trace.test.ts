import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Cleanup } from '../src/cleanup.ts';
import { AddressBook } from '../src/egress/address-book.ts';
import { CallReader } from '../src/observe/calls.ts';
import { Recorder } from '../src/observe/recorder.ts';

/** What these lines of strace's amount to. Nothing is run, so no address is tried and no signal is sent. */
function behaviourOf(lines, servesDns = false) {
  const recorder = new Recorder(new Cleanup());
  recorder.traceWith(() => {});
  const book = new AddressBook([], { args: [], env: {} });
  const reader = new CallReader({ main: 900, mainInside: 2, cwd: '/', relaunches: 0, book, servesDns }, { recorder });
  const inHex = (_, text) => `"${Buffer.from(text).toString('hex').replace(/../g, '\\x$&')}"`;
  for (const line of lines) reader.read(900, line.replace(/"([^"]*)"/g, inHex));
  reader.end();
  return recorder.finish();
}

const NO_ROUTE = '-1 ENETUNREACH (Network is unreachable)';
const NO_PROCESS = '-1 ESRCH (No such process)';
const v4 = (address, port) => `{sa_family=AF_INET, sin_port=htons(${port}), sin_addr=inet_addr("${address}")}`;
const v6 = (address, port) =>
  `{sa_family=AF_INET6, sin6_port=htons(${port}), sin6_flowinfo=htonl(0), inet_pton(AF_INET6, "${address}", &sin6_addr), sin6_scope_id=if_nametoindex("lo")}`;

test('an address that was only tried is listed, in either family and by either protocol', async () => {
  const { network } = await behaviourOf([
    `connect(3, ${v4('169.254.7.7', 80)}, 16) = ${NO_ROUTE}`,
    `connect(3, ${v6('::ffff:169.254.7.8', 80)}, 28) = ${NO_ROUTE}`,
    `connect(3, ${v6('fe80::7', 443)}, 28) = ${NO_ROUTE}`,
    `sendto(3, "x", 1, 0, ${v4('192.0.2.1', 123)}, 16) = ${NO_ROUTE}`,
    // musl's test of each family.
    `connect(3, ${v4('127.0.0.1', 65535)}, 16) = 0`,
    `connect(3, ${v6('::1', 65535)}, 28) = 0`,
  ]);
  assert.deepEqual(
    network.map(({ host, port, allowed }) => `${host} ${port} ${allowed}`),
    ['169.254.7.7 80 false', '169.254.7.8 80 false', 'fe80::7 443 false', '192.0.2.1 123 false'],
  );
});

test('a query that the trace does not show leaves no gap when we answer it ourselves', async () => {
  const lines = [`connect(3, ${v4('127.0.0.1', 53)}, 16) = 0`];
  assert.equal((await behaviourOf(lines)).channels.network, 'partial');
  assert.equal((await behaviourOf(lines, true)).channels.network, 'observed');
});

test('signals to strangers are listed, and those to its own processes are not', async () => {
  const own = [
    'clone(child_stack=NULL, flags=SIGCHLD) = 9',
    'kill(9, SIGTERM) = 0',
    `kill(9, SIGKILL) = ${NO_PROCESS}`,
    `kill(-9, SIGKILL) = ${NO_PROCESS}`,
    `kill(-2, SIGTERM) = ${NO_PROCESS}`,
    'kill(0, SIGTERM) = 0',
    'kill(1, 0) = 0',
    `kill(4321, 0) = ${NO_PROCESS}`,
  ];
  assert.equal((await behaviourOf(own)).signals, undefined);
  const { signals } = await behaviourOf([
    ...own,
    `kill(-1, SIGKILL) = ${NO_PROCESS}`,
    'kill(1, SIGHUP) = 0',
    `kill(4321, SIGTERM) = ${NO_PROCESS}`,
    `kill(-4321, SIGINT) = ${NO_PROCESS}`,
  ]);
  assert.deepEqual(
    signals.map(({ target, signal }) => `${target} ${signal}`),
    ['all SIGKILL', 'other SIGHUP', 'other SIGTERM', 'other SIGINT'],
  );
});
