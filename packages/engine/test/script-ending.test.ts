import assert from 'node:assert/strict';
import { test } from 'node:test';
import { endingOf } from '../src/workloads/install-script/ending.ts';

const script = {
  package: 'a',
  folder: '/a',
  event: 'install',
  command: 'node a.js',
  shouldBring: (name) => name === 'husky',
};

function ending(
  said,
  { code = 1, network = [], writes = [], limitsHit = [], earlier = [], node, command = script.command } = {},
) {
  const stderr = { head: said, tail: '', bytes: said.length };
  const exit = { exit: { code, signal: null }, stderr, limitsHit, behaviour: { channels: {}, network, writes } };
  return endingOf({ ...script, node, command }, { exit, stdout: '' }, { earlier, node: '20.1.0' });
}

const denied = [{ host: 'cdn.invalid', port: 443, allowed: false }];

test("a script's own fault is a failure", () => {
  for (const said of [
    '/bin/sh: 1: husky: not found',
    '/bin/sh: 1: ./scripts/setup.sh: not found',
    'sh: 0: cannot open setup.sh: No such file',
    'bash: setup.sh: No such file or directory',
    "Error: Cannot find module 'chalk'",
    '../a.c:1:10: fatal error: a.h: No such file or directory\n    1 | #include "a.h"',
    "make: *** No rule to make target 'a.o'.  Stop.",
  ]) {
    assert.equal(ending(said).kind, 'failed', said);
  }
  assert.equal(ending('SyntaxError', { node: '>=18' }).kind, 'failed');
});

test('a denied host excuses only what a failed download explains', () => {
  const kindOf = (said, command) => ending(said, { network: denied, command }).kind;
  for (const said of [
    "Error: Cannot find module './gone.js'",
    'Could not send telemetry: fetch failed\nReferenceError: chalk is not defined',
    "TypeError: Cannot read properties of null (reading 'harbour')",
    '/bin/sh: 1: husky: not found',
  ]) {
    assert.deepEqual([kindOf(said), kindOf(said, 'fetch-binary || node a.js')], ['failed', 'unfinished'], said);
  }
  for (const said of [
    "Error: Cannot find module './build/a.node'",
    "TypeError: Cannot read properties of undefined (reading 'statusCode')",
    'SyntaxError: Unexpected end of JSON input',
    "Download failed, building from source\nError: Cannot find module 'nan'",
  ]) {
    assert.equal(kindOf(said), 'unfinished', said);
  }
});

test('what the machine or the sandbox lacks is not', () => {
  const unfinished = [{ script: { ...script, package: 'b', folder: '/b' }, ending: { kind: 'unfinished' } }];
  for (const [said, reason, setting] of [
    ['/bin/sh: 1: cargo: not found', /program cargo/],
    ['/bin/sh: line 1: cargo: command not found', /program cargo/],
    ["/usr/bin/env: 'bun': No such file or directory", /program bun/],
    ['make: g++: No such file or directory', /program g\+\+/],
    ['gyp ERR! stack Error: not found: make', /program make/],
    ['gyp ERR! stack Error: Could not find any Python installation to use', /program Python/],
    ['Error: spawnSync git ENOENT', /program git/],
    ['../a.c:1:10: fatal error: X11/Xlib.h: No such file or directory\n    1 | #include <X11/Xlib.h>', /X11\/Xlib\.h/],
    ['Package libsecret-1 was not found in the pkg-config search path.', /libsecret-1/],
    ['download failed', /--allow-host cdn\.invalid:443/, { network: denied }],
    ['getaddrinfo EAI_AGAIN cdn.invalid', /network/],
    ["EROFS: read-only file system, open '/opt/a'", /read-only/],
    ['SyntaxError', /asks for >=22/, { node: '>=22' }],
    ["Cannot find module '<install>/b/built.js'", /script of b/, { earlier: unfinished }],
    ['', /limit on memory/, { limitsHit: ['memory'] }],
  ]) {
    assert.match(ending(said, setting).reason ?? 'none', reason, said);
  }
});

test('one that ends well without its download may have left its work undone, unless it compiled', () => {
  const writes = [{ path: '<package>/build/a.node', outcome: 'written' }];
  const offline = (setting) => ending('', { code: 0, ...setting }).offline;
  assert.deepEqual(
    [offline(), offline({ network: denied }), offline({ network: denied, writes })],
    [false, true, false],
  );
});
