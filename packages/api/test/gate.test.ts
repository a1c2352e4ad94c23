import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { gate, render } from '@plugproof/api';
import { executable, folder, needs, REPOSITORY } from '@plugproof/testkit';
import { faultsOf, needsLinux, npmServer, serverFiles } from '@plugproof/testkit/packages';

const claudePlugin = (entry, files = {}) =>
  folder({
    '.claude-plugin/plugin.json': { name: 'demo', version: '1.0.0' },
    '.mcp.json': { mcpServers: { demo: entry } },
    ...files,
  });
const bundled = { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'] };
const serverOf = (report) => report.targets[0].servers[0];
const firstError = (report) => report.findings.find(({ severity }) => severity === 'error');

describe('an npm package', { ...needsLinux, concurrency: 3 }, () => {
  test('is installed cleanly, with no script run, and started through its bin link from a foreign folder', async () => {
    const marker = join(folder(), 'ran');
    const touch = `node -e "require('fs').writeFileSync('${marker}', '')"`;
    const before =
      "process.env.MCP_INSTRUCTIONS = JSON.stringify([process.argv[1].includes('/.bin/'), fs.readdirSync('.')]);";
    const report = await gate({
      cwd: npmServer({ before, manifest: { scripts: { prepare: touch, prepack: touch } } }),
    });
    assert.equal(report.verdict, 'pass');
    assert.equal(serverOf(report).instructions, '[true,[".env"]]');
    assert.equal(serverOf(report).sandbox.verified, true);
    assert.deepEqual(
      serverOf(report).tools.map(({ name }) => name),
      ['echo', 'reset'],
    );
    assert.equal(existsSync(marker), false);
  });

  const faults = {
    'an entry guard that is false through the link': [
      { before: "if (import.meta.url !== 'file://' + process.argv[1]) process.exit(0);" },
      'protocol/start-failed',
      /bin link/,
    ],
    'no shebang': [{ files: { 'server.mjs': executable("import './core.mjs';\n") } }, 'packaging/no-shebang'],
    'a CRLF shebang': [
      { files: { 'server.mjs': executable("#!/usr/bin/env node\r\nimport './core.mjs';\r\n") } },
      'packaging/crlf-shebang',
    ],
    'a bin that was not built': [{ manifest: { bin: 'dist/index.js' } }, 'packaging/missing-bin'],
    'a data file that is not packed': [
      {
        before: "fs.readFileSync(new URL('./data.json', import.meta.url));",
        manifest: { files: ['*.mjs'] },
        files: { 'data.json': {} },
      },
      'protocol/start-failed',
      /ENOENT.*<package>\/data\.json/,
    ],
    'an import that is for development only': [
      { before: "import 'left-pad';", manifest: { devDependencies: { 'left-pad': '^1.0.0' } } },
      'packaging/undeclared-import',
      /Cannot find package 'left-pad'/,
    ],
    'a workspace: specifier': [{ manifest: { dependencies: { sibling: 'workspace:*' } } }, 'packaging/local-specifier'],
    'a write into its own package': [
      { before: "fs.mkdirSync(new URL('./logs', import.meta.url));" },
      'behaviour/read-only-package',
      /<package>\/logs, because the package is read-only/,
    ],
  };
  for (const [name, [fixture, rule, words]] of Object.entries(faults)) {
    test(`with ${name} gets one error`, async () => {
      const report = await gate({ cwd: npmServer(fixture) });
      assert.deepEqual(
        faultsOf(report).filter((fault) => fault.startsWith('error')),
        [`error ${rule}`],
      );
      assert.equal(report.verdict, 'fail');
      if (words) assert.match(JSON.stringify(firstError(report)), words);
    });
  }

  test('that only prints its usage on stdout is incomplete, with what to type', async () => {
    const report = await gate({ cwd: npmServer({ before: "console.log('Usage: demo DIR'); process.exit(1);" }) });
    assert.deepEqual([report.verdict, faultsOf(report)], ['incomplete', []]);
    assert.match(serverOf(report).reason, /Usage: demo DIR.*--arg VALUE/);
  });

  const servesHttp = () => {
    const http = readFileSync(join(REPOSITORY, 'packages/testkit/servers/faulty-http.mjs'), 'utf8');
    const files = {
      'faulty.mjs': readFileSync(join(REPOSITORY, 'packages/testkit/servers/faulty.mjs'), 'utf8'),
      'server.mjs': executable(`#!/usr/bin/env node\n${http.replace(/^#!.*/, '')}`),
    };
    return { cwd: npmServer({ files }), args: ['--port=3918'] };
  };

  test('that serves HTTP unasked is probed there', async () => {
    const report = await gate(servesHttp());
    assert.deepEqual([report.verdict, serverOf(report).transport], ['pass', 'streamable-http']);
    assert.match(report.notChecked.find(({ what }) => what === 'stdio').reason, /localhost:3918\/mcp/);
  });

  test('that serves HTTP is probed at the URL of --serves', async () => {
    const report = await gate({ ...servesHttp(), serves: 'http://localhost:3918/mcp' });
    assert.deepEqual([report.verdict, serverOf(report).transport], ['pass', 'streamable-http']);
  });

  test('that needs its install script is incomplete, not failed', async () => {
    const before = "fs.readFileSync(new URL('./downloaded.bin', import.meta.url));";
    const files = { 'fetch.js': "fetch('https://downloads.invalid/');" };
    const manifest = { scripts: { postinstall: 'node fetch.js' } };
    const report = await gate({ cwd: npmServer({ before, files, manifest }) });
    assert.equal(report.verdict, 'incomplete');
    assert.equal(serverOf(report).outcome, 'not-started');
    assert.match(serverOf(report).reason, /install script of demo-mcp/);
  });

  test('whose tool reads a file that is not packed fails', async () => {
    const before = `try { fs.readFileSync(new URL('./data.json', import.meta.url)); } catch (error) {
      process.env.MCP_RESULT = JSON.stringify({ isError: true, content: [{ type: 'text', text: error.message }] }); }`;
    const report = await gate({
      cwd: npmServer({ before, manifest: { files: ['*.mjs'] }, files: { 'data.json': {} } }),
    });
    assert.deepEqual(faultsOf(report), ['error packaging/missing-at-run']);
  });

  test('has no folder of this machine in its report, even in a quotation that was cut short', async () => {
    const before = `const text = 'ENOENT ' + import.meta.url.slice(7, import.meta.url.indexOf('/node_modules') - 2) + '…';
      process.env.MCP_RESULT = JSON.stringify({ isError: true, content: [{ type: 'text', text }] });`;
    const { calls } = serverOf(await gate({ cwd: npmServer({ before }) }));
    assert.match(calls.find(({ name }) => name === 'echo').reason, /ENOENT …$/);
  });

  test('with a stale serverInfo.version warns, and --pack keeps the tested tarball', async () => {
    const cwd = npmServer({ manifest: { version: '1.1.0' } });
    const report = await gate({ cwd, pack: 'out.tgz', audit: 'audit.jsonl' });
    assert.deepEqual(faultsOf(report), ['warning metadata/server-version']);
    assert.doesNotMatch(gunzipSync(readFileSync(join(cwd, 'out.tgz'))).toString(), /audit\.jsonl/);
    assert.equal(serverOf(await gate({ cwd, targets: ['out.tgz'] })).outcome, 'probed');
  });

  test('that fails leaves no tarball to publish', async () => {
    const cwd = npmServer({ before: 'process.exit(1);' });
    assert.equal((await gate({ cwd, pack: 'out.tgz' })).verdict, 'fail');
    assert.equal(existsSync(join(cwd, 'out.tgz')), false);
  });

  test('runs from the working tree with --in-place', async () => {
    const before = "fs.readFileSync(new URL('./data.json', import.meta.url));";
    const cwd = npmServer({ before, manifest: { files: ['*.mjs'] }, files: { 'data.json': {} } });
    assert.equal((await gate({ cwd, inPlace: true })).verdict, 'pass');
  });
});

describe('a plugin', { ...needsLinux, concurrency: 3 }, () => {
  test('the example passes for both of its hosts, and the report is the same twice', async () => {
    const [first, second] = await Promise.all([1, 2].map(() => gate({ cwd: REPOSITORY, targets: ['examples/notes'] })));
    assert.deepEqual(first.findings, []);
    assert.deepEqual(
      first.targets[0].servers.map(({ hosts, outcome }) => `${hosts} ${outcome}`),
      ['codex probed', 'claude-code probed'],
    );
    assert.equal(await render(first, 'json'), await render(second, 'json'));
  });

  test('runs from a copy under a path with a space, with its variables and no others', async () => {
    const before = `const { CLAUDE_PLUGIN_ROOT: root, OWN, NEEDED, CANARY = 'absent', STOLEN } = process.env;
      process.env.MCP_INSTRUCTIONS = [root.includes(' '), fs.existsSync(root + '/ignored.txt'), OWN, NEEDED, CANARY, STOLEN].join();`;
    const env = { OWN: 'own', NEEDED: '${NEEDED}', STOLEN: '${CANARY:-nothing}' };
    const cwd = claudePlugin(
      { ...bundled, env },
      { ...serverFiles({ before }), '.gitignore': 'ignored.txt\n', 'ignored.txt': '' },
    );
    const report = await gate({ cwd, env: { ...process.env, CANARY: 'canary-value', NEEDED: 'callers-value' } });
    assert.equal(serverOf(report).instructions, 'true,false,own,plugproof-placeholder,absent,nothing');
  });

  test('gets a made-up path only for a variable that names one', async () => {
    const names = ['LOGFILE', 'DB_PATH', 'AWS_PROFILE', 'ITEM_XPATH', 'JSON_PATH'];
    const before = `process.env.MCP_INSTRUCTIONS = ${JSON.stringify(names)}.filter((name) => process.env[name].includes('/')).join();`;
    const env = Object.fromEntries(names.map((name) => [name, `\${${name}}`]));
    const report = await gate({ cwd: claudePlugin({ ...bundled, env }, serverFiles({ before })) });
    assert.equal(serverOf(report).instructions, 'LOGFILE,DB_PATH,JSON_PATH');
  });

  test('that needs a git-ignored build fails', async () => {
    const files = {
      ...serverFiles({ before: "await import('./build/' + 'lib.mjs');" }),
      '.gitignore': 'build/\n',
      'build/lib.mjs': '',
    };
    const report = await gate({ cwd: claudePlugin(bundled, files) });
    assert.deepEqual(faultsOf(report), ['error protocol/start-failed']);
    assert.match(firstError(report).detail.join(), /<package>\/build\/lib\.mjs/);
  });

  test('whose launcher cannot be staged is incomplete', async () => {
    const report = await gate({ cwd: claudePlugin({ command: 'dnx', args: ['some-server@1.0.0'] }) });
    assert.equal(report.verdict, 'incomplete');
    assert.equal(serverOf(report).outcome, 'not-started');
    assert.equal(serverOf(report).sandbox, undefined);
  });

  test('whose launcher names its own unreleased package gets that package', async () => {
    const files = {
      '.claude-plugin/plugin.json': { name: 'demo', version: '1.0.0' },
      '.mcp.json': { mcpServers: { demo: { command: 'npx', args: ['-y', 'demo-mcp@1.0.0'] } } },
    };
    const report = await gate({ cwd: npmServer({ files }) });
    assert.deepEqual(
      report.targets[0].servers.map(({ outcome }) => outcome),
      ['probed', 'probed'],
    );
  });

  test('with a URL is not contacted without --allow-host, and still passes', async () => {
    const report = await gate({ cwd: claudePlugin({ type: 'http', url: 'https://mcp.example.invalid/mcp' }) });
    assert.equal(report.verdict, 'pass');
    assert.match(report.notChecked.map(({ reason }) => reason).join(), /--allow-host mcp\.example\.invalid/);
  });
});

describe('a command', { ...needsLinux, concurrency: 3 }, () => {
  const run = (server, options = {}, ...args) =>
    gate({ cwd: folder(serverFiles(server)), command: ['node', 'server.mjs', ...args], ...options });

  for (const [fault, expected] of Object.entries({
    'stdout-pollution': 'error protocol/stdout-pollution',
    'stdin-close': 'warning protocol/stdin-close',
    'notification-reply': 'error protocol/notification-reply',
    'early-discover': 'error protocol/early-discover',
    'capability-not-served': 'warning protocol/capability-not-served',
    'endless-paging': 'error protocol/endless-paging',
    'stderr-flood': 'warning protocol/stderr-flood',
    'crash:listing': 'error protocol/crashed',
    'crash:call': 'error protocol/crashed',
  })) {
    test(`with ${fault} gets that finding alone`, async () =>
      assert.deepEqual(faultsOf(await run({}, {}, fault)), [expected]));
  }

  test('that starts an endless line in a call gets one error, without a wait', async () => {
    const onCall =
      "for (;;) try { fs.writeSync(1, 'x'.repeat(65536)); } catch (e) { if (e.code !== 'EAGAIN') throw e; }";
    assert.deepEqual(faultsOf(await run({ onCall })), ['error protocol/message-limit']);
  });

  test('that never answers times out', async () => {
    assert.deepEqual(faultsOf(await run({}, { timeout: 1 }, 'hang:start')), ['error protocol/timeout']);
  });

  test('that is slower than its entry allows warns', async () => {
    const manifest = {
      name: 'demo',
      mcpServers: { demo: { command: 'node', args: ['server.mjs', '--delay=1100'], cwd: '.', startup_timeout_sec: 1 } },
    };
    const report = await gate({ cwd: folder({ '.codex-plugin/plugin.json': manifest, ...serverFiles() }) });
    assert.deepEqual(faultsOf(report), ['warning protocol/slow-start']);
  });

  test('that needs the network to start is incomplete', async () => {
    const report = await run({ before: "(await (await fetch('https://licence.invalid/')).json()).plan.name;" });
    assert.equal(report.verdict, 'incomplete');
    assert.match(serverOf(report).reason, /--allow-host/);
  });

  test('that cannot list its tools without the network is incomplete', async () => {
    const before = `const write = process.stdout.write.bind(process.stdout);
      process.stdout.write = (line, ...rest) => {
        const { id, result } = JSON.parse(line);
        const error = { code: -32603, message: 'fetch failed' };
        return write(result?.tools ? JSON.stringify({ jsonrpc: '2.0', id, error }) + '\\n' : line, ...rest);
      };`;
    const report = await run({ before });
    assert.deepEqual([report.verdict, faultsOf(report)], ['incomplete', []]);
    assert.match(report.notChecked.find(({ required }) => required).reason, /--allow-host/);
  });

  test('is quoted when it dies, without the secret that it was given', async () => {
    const cwd = folder(serverFiles({ before: "throw new Error('rejected ' + process.env.KEY);" }));
    const audit = join(folder(), 'audit.jsonl');
    const report = await gate({
      cwd,
      command: ['node', 'server.mjs'],
      serverEnv: ['KEY'],
      env: { ...process.env, KEY: 'open sesame' },
      audit,
    });
    assert.deepEqual(firstError(report).detail, ['Error: rejected [redacted]']);
    assert.doesNotMatch(JSON.stringify(report) + readFileSync(audit, 'utf8'), /sesame/);
  });

  for (const sdk of ['sdk-v1.mjs', 'sdk-v2.mjs']) {
    const file = join(REPOSITORY, 'packages/testkit/servers', sdk);
    test(`${sdk} passes on stdio, on unshare`, async () => {
      const report = await gate({
        cwd: join(REPOSITORY, 'packages/testkit'),
        command: ['node', file],
        sandbox: 'unshare',
      });
      assert.deepEqual(faultsOf(report), []);
      assert.equal(serverOf(report).sandbox.backend, 'unshare');
    });
    test(`${sdk} passes on HTTP, inside its sandbox`, async () => {
      const options = {
        command: ['node', file, 'http'],
        serves: 'http://127.0.0.1:3917/mcp',
        serverEnv: ['PORT=3917'],
      };
      const report = await gate({ cwd: join(REPOSITORY, 'packages/testkit'), ...options });
      assert.deepEqual(faultsOf(report), []);
      assert.deepEqual([serverOf(report).transport, serverOf(report).sandbox.network], ['streamable-http', 'none']);
    });
  }

  test('in Python is probed', needs('python3'), async () => {
    const source = `import json, sys
for line in sys.stdin:
    try: m = json.loads(line)
    except ValueError: continue
    if not isinstance(m, dict) or 'id' not in m or 'method' not in m: continue
    known = {'initialize': {'protocolVersion': '2025-06-18', 'capabilities': {}, 'serverInfo': {'name': 'p', 'version': '1'}}, 'ping': {}}
    reply = {'result': known[m['method']]} if m['method'] in known else {'error': {'code': -32601, 'message': 'no'}}
    print(json.dumps({'jsonrpc': '2.0', 'id': m['id'], **reply}), flush=True)
`;
    const report = await gate({ cwd: folder({ 'server.py': source }), command: ['python3', 'server.py'] });
    assert.deepEqual([report.verdict, serverOf(report).protocolVersions], ['pass', ['2025-06-18']]);
  });

  test('with no working sandbox starts nothing, and is incomplete', async () => {
    const marker = join(folder(), 'ran');
    const report = await run({ before: `fs.writeFileSync('${marker}', '');` }, { sandbox: 'seatbelt' });
    assert.deepEqual(
      [report.verdict, serverOf(report).outcome, existsSync(marker)],
      ['incomplete', 'not-started', false],
    );
  });
});
