import assert from 'node:assert/strict';
import { test } from 'node:test';
import { adviceFor } from '../src/process/advice.ts';
import { diagnose } from '../src/process/diagnose.ts';

const circumstances = { viaBin: true, skippedScripts: [], madeUp: [], given: [], listening: [], offline: true };
const dying = (head) => ({
  exit: { code: 1 },
  endedBy: 'itself',
  limitsHit: [],
  stderr: { head, tail: '', bytes: head.length },
});

for (const [words, expected, more] of [
  ["ModuleNotFoundError: No module named 'mcp'", /^start$/],
  ['Error: getaddrinfo ENOTFOUND licence.invalid', /needs the network.*--allow-host licence.invalid/],
  ['/usr/bin/env: ‘bun’: No such file or directory', /needs the program bun/],
  ['start.sh: line 3: exec: deno: not found', /needs the program deno/],
  ['Error: libtide-1.so.0: cannot open shared object file: No such file or directory', /system library/],
  ['Error: Failed to load tide native addon', /system library/],
  ['Error: spawn kubectl ENOENT', /needs the program kubectl/],
  ["/usr/bin/env: 'tsx': No such file or directory", /^start$/],
  ['Error: ACME_KEY is not defined', /pass --env ACME_KEY=VALUE$/],
  ['Error: An API key is required via --key, ACME_KEY, --key-file, or ACME_KEY_FILE.', /pass --env ACME_KEY=VALUE$/],
  ['Error: ACME_KEY_FILE is required', /--env ACME_KEY_FILE=/],
  ['No credentials found. Run `acme login` first.', /needs a login/],
  ["Error: ENOENT: no such file or directory, open '/home/sandbox/.acme/config.json'", /--mount PATH/],
  ["Error loading OAuth keys: ENOENT: no such file or directory, open '<package>/oauth.keys.json'", /--mount PATH/],
  ["Error: ENOENT: no such file or directory, open '<package>/config.json'", /^start$/],
  ["Error: ENOENT: no such file or directory, open 'cities.json'", /^start$/],
  ['acme requires Node.js 24 or later', /needs another Node/],
  ['Usage: acme <dir>', /--arg VALUE/],
  ['Usage: acme <dir>', /^start$/, { fixedArguments: true }],
  ['The index is damaged.', /^start$/],
  ['No config file found, using defaults\nError: the index is damaged', /^start$/],
  ['Update check: fetch failed\nTypeError: x is not a function', /^start$/],
  ['Loaded ACME_KEY\nError: the index is damaged', /^start$/, { madeUp: ['ACME_KEY'] }],
  ['Credentials not found.\nSet ACME_CREDENTIALS to the path of your keys file', /--mount PATH.*ACME_CREDENTIALS=PATH/],
  [
    'process.env.ACME_KEY.trim();\n     ^\nTypeError: Cannot read properties of undefined',
    /crashes without ACME_KEY/,
    { untried: { from: 'README.md', flags: ['--env', 'ACME_KEY=x'] } },
  ],
  ['The index is damaged.', /^start$/, { madeUp: ['ACME_KEY'] }],
  ['', /README.md suggests --arg start/, { untried: { from: 'README.md', flags: ['--arg', 'start'] } }],
  ['Error: damaged\nNode.js v20.0.0', /^start$/, { untried: { from: 'README.md', flags: ['--arg', 'start'] } }],
  ['Authentication failed', /refused the made-up value of ACME_KEY/, { madeUp: ['ACME_KEY'] }],
  [`SyntaxError: Unexpected token 'p', "plugproof-"... is not valid JSON`, /refused/, { madeUp: ['ACME_KEY'] }],
  ['Using plugproof-placeholder\nTypeError: x is not a function', /^start$/, { madeUp: ['ACME_KEY'] }],
  ["ACME_KEY is not set\nError: Cannot find module 'zod'", /^start$/],
  ["Error: Cannot find module 'zod'", /^start$/, { unmetNode: { wanted: '>=99', running: '20.0.0' } }],
  ['错误：请设置环境变量ACME_SITE', /pass --env ACME_SITE=VALUE$/],
  ['Error: 環境変数 ACME_SITE が設定されていません\nNode.js v20.0.0', /--env ACME_SITE/],
  ['Bitte ein Verzeichnis angeben.', /set up/],
  ['Ключ отсутствует', /cannot read/],
  ['Error: 索引损坏\nNode.js v20.0.0', /^start$/],
  ['启动失败: TypeError: x is not a function', /^start$/],
  ['请稍候\nThe index is damaged.', /^start$/],
  ['Without ACME_TOKEN there is little I can do.', /--env ACME_TOKEN/],
  ['Hmm, who are you? Run `acme link` to get going.', /needs a login/],
  ['\x1b[31mError:\x1b[0m \x1b[1mACME_KEY\x1b[22m is required', /--env ACME_KEY/],
  ['{"level":50,"msg":"Aborted","err":{"message":"Bad:\\nACME_SITE is unset"},"warnings":[]}', /--env ACME_SITE=/],
  ['{"level":"error","message":"Stopped","missing":["ACME_SITE"]}', /--env ACME_SITE=/],
  ['{"level":40,"msg":"No config file"}\n{"level":60,"msg":"The index is damaged"}', /^start$/],
  ["No config given\nTypeError: Cannot read properties of undefined (reading 'optional')", /^start$/],
  ['No config given\nTypeError: logger.warn is not a function', /^start$/],
  ['No config given\nRangeError: Invalid array length\nNode.js v20.0.0', /^start$/],
  ['No API key given\nError: stopping\nNode.js v20.0.0', /set up/],
  ['TypeError: Promise.withResolvers is not a function', /needs another Node/],
  ['TypeError: Promise.withResolvers is not a function', /^start$/, { engines: { node: '>=18' } }],
  ['ffmpeg is not installed.', /needs a program/],
  ['zod is not installed. Run npm install.', /^start$/],
  ['This server only works on macOS', /another operating system/],
  ['Error: connect ENOENT /var/run/docker.sock', /a service on this machine/],
  ['Error: API key not found', /set up/, { skippedScripts: ['acme'] }],
]) {
  test(`the cause of "${words}" ${Object.keys(more ?? {})}`, () => {
    const probe = { connected: false, failure: { kind: 'exited', connection: 0 } };
    const target = { packageJson: { name: 'acme', engines: more?.engines } };
    const facts = { probe, target, processes: [dying(words)], circumstances: { ...circumstances, ...more } };
    const { cause, reason } = diagnose(facts);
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

test('a silent end after the handshake is put down to a database that it missed, but not to telemetry', () => {
  const probe = { connected: true, failure: { kind: 'exited', phase: 'listing', connection: 0 } };
  const after = (port) => {
    const behaviour = { network: [{ host: 'db.invalid', port, allowed: false, phase: 'start-up' }] };
    return diagnose({ probe, processes: [{ ...dying(''), behaviour }], circumstances });
  };
  assert.match(after(3306).reason, /--allow-host db.invalid:3306/);
  assert.equal(after(443).cause, 'crash');
});

test('with a made-up key, what it logged earlier does not excuse an error thrown in a call', () => {
  const probe = { connected: true, failure: { kind: 'exited', phase: 'tool:tide', connection: 0 } };
  const causeOf = (thrown) => {
    const processes = [dying(`Cache: fetch failed\nNo config given\n${thrown}\nNode.js v20.0.0`)];
    return diagnose({ probe, processes, circumstances: { ...circumstances, madeUp: ['ACME_KEY'] } }).cause;
  };
  assert.deepEqual(['Error: the index is damaged', 'Error: invalid API key'].map(causeOf), ['crash', 'blocked']);
});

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
