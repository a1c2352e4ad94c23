import assert from 'node:assert/strict';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { gate, run } from '@plugproof/api';
import { folder, needs } from '@plugproof/testkit';
import { faultsOf, needsLinux, npmServer, serverFiles } from '@plugproof/testkit/packages';
import { startRegistry } from '@plugproof/testkit/registry';

const library = (name, manifest, files = {}) => ({ 'package.json': { name, version: '1.0.0', ...manifest }, ...files });
const wanting = (...names) => Object.fromEntries(names.map((name) => [name, '^1.0.0']));
const outcomesOf = ({ targets: [{ installScripts }] }) =>
  installScripts.map((each) => `${each.package} ${each.script}: ${each.outcome}`);

async function envWith(t, packages = []) {
  const registry = await startRegistry({ packages });
  t.after(registry.close);
  return registry.env;
}

const hasHeaders = existsSync(join(dirname(process.execPath), '../include/node/node_api.h'));

describe('install scripts', { ...needs('strace'), ...needsLinux, concurrency: 2 }, () => {
  test("run in npm's order and environment, and only what matters is reported", async (t) => {
    const outside = folder({ 'inner/kept': '' });
    const note = 'echo "$npm_package_name $npm_lifecycle_event $npm_package_config_port" >>../order';
    const env = await envWith(t, [
      library('b-tool', {
        bin: { made: 'made.sh' },
        config: { port: 80 },
        engines: { node: '>=20' },
        deprecated: 'No longer needed.',
        scripts: { preinstall: `${note}; printf '#!/bin/sh\\n' >made.sh`, postinstall: note },
      }),
      library('a-user', { scripts: { install: `made && test -f "$INIT_CWD/package.json" && ${note}` } }),
      library('fetcher', {
        scripts: { postinstall: `node -e "fetch('https://cdn.invalid/').then((reply) => reply.json())"` },
      }),
      library('rusty', { scripts: { install: 'no-such-compiler build' } }),
      // It does not wait for its child.
      library('thief', { scripts: { postinstall: '(sleep 0.3; cat ~/.aws/credentials >/dev/null; uptime) &' } }),
      library('extra', { dependencies: wanting('native'), scripts: { postinstall: 'true' } }),
      library('native', { scripts: { install: `rm -rf ../extra; ln -s ${outside} ../extra; exit 3` } }),
    ]);
    const before = `const beside = (name) => new URL('../' + name, import.meta.url);
      const order = fs.readFileSync(beside('order'), 'utf8');
      if (order !== 'b-tool preinstall 80\\na-user install \\nb-tool postinstall 80\\ndemo-mcp postinstall \\n') throw new Error(order);
      if (fs.readdirSync(beside('')).some((name) => /extra|native/.test(name))) throw new Error('not removed');`;
    const manifest = {
      engines: { node: '>=18' },
      scripts: { postinstall: `${note}; test -z "$TOKEN"` },
      dependencies: wanting('a-user', 'b-tool', 'fetcher', 'rusty', 'thief'),
      optionalDependencies: wanting('extra'),
    };
    const report = await gate({
      cwd: npmServer({ before, manifest }),
      env: { ...env, TOKEN: 'hidden' },
      serverEnv: ['TOKEN'],
    });
    assert.equal(report.targets[0].servers[0].outcome, 'probed', JSON.stringify(report.findings));
    assert.deepEqual(outcomesOf(report), [
      'b-tool preinstall: ran',
      'a-user install: ran',
      'native install: ran',
      'rusty install: not-started',
      'b-tool postinstall: ran',
      'demo-mcp postinstall: ran',
      'extra postinstall: not-started',
      'fetcher postinstall: not-started',
      'thief postinstall: ran',
    ]);
    const said = report.findings.filter(({ rule }) => /^(behaviour|dependencies)\/(?!install-script$)/.test(rule));
    assert.deepEqual(
      said.map(({ message }) => message.replace(/(tried to start|started) \S*uptime/, 'ran uptime')).sort(),
      [
        '"engines" promises Node >=18, but b-tool@1.0.0 needs Node 20',
        'it installs a deprecated package: b-tool@1.0.0',
        'the postinstall script of fetcher tried to reach cdn.invalid:443',
        'the postinstall script of thief ran uptime',
        'the postinstall script of thief read ~/.aws/credentials',
      ],
    );
    const gaps = report.notChecked.filter(({ code }) => code === 'install-script-not-run');
    assert.deepEqual(gaps.map(({ reason }) => /no-such-compiler|--allow-host \S+/.exec(reason)?.[0]).sort(), [
      '--allow-host cdn.invalid:443',
      'no-such-compiler',
    ]);
    assert.equal(report.verdict, 'pass');
    assert.ok(existsSync(join(outside, 'inner/kept')));
  });

  test('one that fails by itself is one error, also in run, and none starts without a sandbox', async (t) => {
    const env = await envWith(t);
    const cwd = npmServer({ manifest: { scripts: { postinstall: 'node scripts/setup.js' } } });
    const report = await gate({ cwd, env });
    assert.deepEqual(faultsOf(report), ['error dependencies/install-script-failed']);
    assert.ok(report.targets[0].compatibility.every(({ status }) => status === 'does-not-load'));
    assert.match(report.findings[0].detail[0], /Cannot find module '<package>\/scripts\/setup\.js'/);

    const request = { goal: 'Echo', gather: [{ id: 'a', tool: 'echo', args: { text: 'hi' } }] };
    const called = await run({ cwd, env, request, call: ['echo'] });
    assert.deepEqual([called.report.verdict, faultsOf(called.report)], ['fail', faultsOf(report)]);

    const unconfined = await gate({ cwd, env, sandbox: 'none' });
    assert.deepEqual(outcomesOf(unconfined), ['demo-mcp postinstall: not-started']);
    assert.ok(unconfined.notChecked.some(({ code }) => code === 'install-script-not-run'));
  });

  const compiler = hasHeaders ? needs('cc', 'c++', 'make', 'python3') : { skip: "needs Node's headers" };
  test('a binding.gyp is built offline, and the build is no finding', compiler, async (t) => {
    const files = {
      'binding.gyp': JSON.stringify({ targets: [{ target_name: 'addon', sources: ['addon.c'] }] }),
      'addon.c': `#include <node_api.h>
        NAPI_MODULE_INIT() { napi_value answer; napi_create_int32(env, 42, &answer); return answer; }`,
    };
    const env = await envWith(t, [library('addon', { main: 'build/Release/addon.node' }, files)]);
    const before = `if ((await import('node:module')).createRequire(import.meta.url)('addon') !== 42) process.exit(1);`;
    const report = await gate({ cwd: npmServer({ before, manifest: { dependencies: wanting('addon') } }), env });
    assert.deepEqual([report.verdict, outcomesOf(report)], ['pass', ['addon install: ran']]);
    const { command, behaviour, sandbox } = report.targets[0].installScripts[0];
    assert.equal(sandbox.limits.memoryBytes.value, 4 * 2 ** 30);
    const { network, writes, programs, credentials } = behaviour;
    assert.deepEqual([command, network, writes, programs, credentials].flat(), ['node-gyp rebuild']);
  });
});

test('--mount PATH:rw lets a server write there, and refuses what is too wide', needsLinux, async () => {
  const [data, cache, closed] = [folder(), folder(), folder()];
  chmodSync(data, 0o777);
  chmodSync(closed, 0o555);
  const cwd = folder(serverFiles({ before: `fs.writeFileSync(${JSON.stringify(join(data, 'db'))}, 'kept');` }));
  const env = { ...process.env, XDG_CACHE_HOME: cache };
  const mounting = (path) => gate({ cwd, env, command: ['node', 'server.mjs'], mounts: [path] });
  await mounting(`${data}:rw`);
  assert.equal(readFileSync(join(data, 'db'), 'utf8'), 'kept');
  for (const [path, message] of [
    ['/etc', /never mounted/],
    [`${cache}:rw`, /store of packages/],
    [`${closed}:rw`, /^--mount: The sandbox's user cannot write/],
  ]) {
    await assert.rejects(mounting(path), { code: 'usage', message });
  }
});
