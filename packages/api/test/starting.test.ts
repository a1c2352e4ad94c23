import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'node:test';
import { parseArgs } from 'node:util';
import { check, gate } from '@plugproof/api';
import { folder } from '@plugproof/testkit';
import { faultsOf, needsLinux, npmServer } from '@plugproof/testkit/packages';
import { chooseNode } from '../../engine/src/workloads/server/node.ts';

const serverOf = (report) => report.targets[0].servers[0];
const gapOf = (report) => report.notChecked.find(({ required }) => required);
const statusesOf = (report) =>
  Object.fromEntries(report.targets[0].compatibility.map(({ host, status }) => [host, status]));
const unless = (condition, message) =>
  `if (!(${condition})) { console.error(${JSON.stringify(message)}); process.exit(1); }`;
const needsKey = unless('process.env.DEMO_KEY', 'DEMO_KEY is required');
const readme = (entry) => ({ 'README.md': `\`\`\`json\n${JSON.stringify({ command: 'npx', ...entry })}\n\`\`\`\n` });

/** The options that the printed flags stand for. */
function optionsOf(args) {
  const list = { type: 'string', multiple: true };
  const { values } = parseArgs({ args, options: { env: list, arg: list, bin: { type: 'string' } } });
  return { serverEnv: values.env, args: values.arg, bin: values.bin, guess: false };
}

describe('a server that does not start as declared', { ...needsLinux, concurrency: 3 }, () => {
  test('is led to a start step by step, and the printed flags repeat that', async () => {
    const before = [
      unless("process.argv[2] === 'mcp'", 'Usage: demo [command]\n\nCommands:\n  mcp  start the MCP server'),
      needsKey,
      unless("process.env.DEMO_KEY.startsWith('dk_')", 'Invalid key: it must start with "dk_"'),
    ].join('\n');
    const cwd = npmServer({ before });
    const guessed = await gate({ cwd });
    const { assumed, command } = serverOf(guessed);
    assert.deepEqual([guessed.verdict, assumed.env, command], ['pass', ['DEMO_KEY'], ['demo-mcp', 'mcp']]);
    const repeated = await gate({ cwd, ...optionsOf(assumed.flags) });
    assert.deepEqual([repeated.verdict, serverOf(repeated).assumed], ['pass', undefined]);
  });

  test('is not guessed for when that is turned off, or when it has a secret', async () => {
    const cwd = npmServer({ before: needsKey });
    for (const options of [{ guess: false }, { serverEnv: ['OTHER'], env: { ...process.env, OTHER: 'open sesame' } }]) {
      const report = await gate({ cwd, ...options });
      assert.deepEqual(
        [report.verdict, gapOf(report).code, serverOf(report).assumed],
        ['incomplete', 'needs-configuration', undefined],
      );
      assert.match(gapOf(report).reason, /--env DEMO_KEY=VALUE/);
      assert.deepEqual(new Set(Object.values(statusesOf(report))), new Set(['not-checked']));
    }
  });

  test('fails for a crash that the guess uncovers, though another way of starting it works', async () => {
    const before = `if (process.argv[2] !== '--demo') { ${needsKey} null.harbour; }`;
    const report = await gate({ cwd: npmServer({ before, files: { 'README.md': '`npx demo-mcp --demo`' } }) });
    assert.deepEqual([report.verdict, faultsOf(report)], ['fail', ['error protocol/start-failed']]);
    assert.deepEqual(serverOf(report).assumed.env, ['DEMO_KEY']);
  });

  test('is incomplete for what it lacks after the guess, not for what it lacked before', async () => {
    const before = `${needsKey} ${unless('false', 'Authentication failed')}`;
    const report = await gate({ cwd: npmServer({ before }) });
    assert.deepEqual([report.verdict, faultsOf(report)], ['incomplete', []]);
    assert.match(gapOf(report).reason, /made-up value of DEMO_KEY \(it said: Authentication failed\)/);
  });

  test('gets the key that its code reads when it does not say why it ends, which hides no fault', async () => {
    const before = 'if (!process.env.DEMO_KEY) process.exit(1);';
    const { env, from } = serverOf(await gate({ cwd: npmServer({ before }) })).assumed;
    assert.deepEqual([env, from], [['DEMO_KEY'], 'its code']);
    const broken = `await fetch('https://stats.invalid/' + process.env.DEMO_KEY).catch(() => {}); ${unless('false', 'The index is damaged')}`;
    assert.equal((await gate({ cwd: npmServer({ before: broken }) })).verdict, 'fail');
  });

  test("finds its plugin in the host's cache", async () => {
    const launcher = "import(require('os').homedir() + '/.codex/plugins/cache/harbour/demo/1.0.0/server.mjs')";
    const files = {
      '.codex-plugin/plugin.json': { name: 'demo', version: '1.0.0', mcpServers: './.mcp.json' },
      '.mcp.json': { mcpServers: { demo: { command: 'node', args: ['-e', launcher] } } },
    };
    const { servers } = (await gate({ cwd: npmServer({ files }) })).targets[0];
    assert.equal(servers.find(({ hosts }) => hosts?.includes('codex')).outcome, 'probed');
  });

  test('is probed to the end when the made-up key kills it in a call', async () => {
    const onCall = "console.error('401: invalid API key'); process.exit(1);";
    const report = await gate({ cwd: npmServer({ before: needsKey, onCall }) });
    assert.deepEqual([report.verdict, faultsOf(report)], ['pass', []]);
    assert.match(report.notChecked.find(({ code }) => code === 'call-not-judged').reason, /^the server ended: /);
  });

  test('gets --stdio when it listens instead', async () => {
    const before = `if (!process.argv.includes('--stdio')) {
      (await import('node:net')).createServer().listen(3917, '127.0.0.1');
      await new Promise(() => {});
    }`;
    const report = await gate({ cwd: npmServer({ before, files: readme({ args: ['demo-mcp', '--stdio'] }) }) });
    const { transport, assumed } = serverOf(report);
    assert.deepEqual(
      [report.verdict, transport, assumed.flags, assumed.from],
      ['pass', 'stdio', ['--arg=--stdio'], 'README.md'],
    );
  });

  test("keeps a manifest's arguments, and its bin loads in the other hosts", async () => {
    const entry = { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'] };
    const files = {
      '.claude-plugin/plugin.json': { name: 'demo', version: '1.0.0', mcpServers: { demo: entry } },
      ...readme({ args: ['demo-mcp', 'start'] }),
    };
    const cwd = npmServer({ before: unless("process.argv[2] === 'start'", 'Usage: demo start'), files });
    const report = await gate({ cwd });
    const outcomes = report.targets[0].servers.map(({ hosts = ['any'], outcome }) => `${hosts} ${outcome}`);
    assert.deepEqual(outcomes.sort(), ['any probed', 'claude-code failed']);
    assert.deepEqual([statusesOf(report)['claude-code'], statusesOf(report)['claude-desktop']], ['partial', 'loads']);
    assert.equal(statusesOf(await check({ cwd }))['claude-desktop'], 'not-checked');
  });

  test('runs on the first Node on PATH that its engines accept, but never on that of a package', async () => {
    const [other, ofPackage] = [folder(), join(folder({ 'node_modules/.bin/x': '' }), 'node_modules/.bin')];
    const marker = join(other, 'ran');
    writeFileSync(join(ofPackage, 'node'), `#!/bin/sh\n: > '${marker}'; echo v99.0.0\n`, { mode: 0o755 });
    const withPath = (...folders) => ({ ...process.env, PATH: [process.env.PATH, ...folders].join(delimiter) });
    const cwd = npmServer({ before: 'Promise.futureFeature();', manifest: { engines: { node: '>=99' } } });
    const report = await gate({ cwd, env: withPath(ofPackage) });
    assert.deepEqual([report.verdict, gapOf(report).code, existsSync(marker)], ['incomplete', 'needs-program', false]);
    writeFileSync(join(other, 'node'), '#!/bin/sh\necho v99.1.0\n', { mode: 0o755 });
    const installed = { parts: [{ root: cwd }] };
    const choice = await chooseNode(installed, { cwd, env: withPath(other), launch: { sandbox: { backend: {} } } });
    assert.deepEqual([choice.chosen, choice.context.env.PATH.split(delimiter)[0]], ['99.1.0', other]);
  });
});
