import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { promisify } from 'node:util';
import { folder } from '@plugproof/testkit';
import {
  needsPython,
  pythonProject,
  pythonServer,
  repackedWheels,
  sourceArchiveOf,
  startIndex,
  wheelOf,
} from '@plugproof/testkit/python';
import { check, gate, keygen, plan, verify } from '../src/index.ts';

const faultsOf = ({ findings }) =>
  findings.filter(({ severity }) => severity !== 'note').map(({ rule, file }) => `${rule} ${file}`);
const outcomesOf = ({ targets }) =>
  Object.fromEntries(targets.flatMap(({ servers }) => servers.map((each) => [each.name, each.outcome])));
const KEY = [
  '-----BEGIN RSA PRIVATE',
  `KEY-----\n${'MIIEowIBAAKCAQEA7bq98Lx2kTz4VhN1cWm5JdQy3RfPu6GsXe0ZaHtB8nKoYiC2'.repeat(4)}\n`,
].join(' ');

describe('Python', { ...needsPython(), concurrency: 2 }, async () => {
  const server = (before) => ({ 'tides.py': pythonServer({ before }) });
  const index = await startIndex([
    ...repackedWheels(),
    wheelOf({ name: 'lib', files: { 'lib.py': '' } }),
    wheelOf({ name: 'tides', scripts: { tides: 'tides:main' }, requires: ['lib'], files: server('import lib') }),
    sourceArchiveOf('unbuilt', pythonProject('unbuilt')),
  ]);
  after(() => index.close());
  const gateIn = (files, options) => gate({ cwd: folder(files), env: index.env, ...options });

  test('a folder is built in the sandbox, and its wheel is judged', async () => {
    const outside = join(folder(), 'mark');
    const first = `try: open("${outside}", "w")\nexcept OSError: pass
pathlib.Path("src/notes/id_rsa.pem").write_text(${JSON.stringify(KEY)})
def get_requires_for_build_wheel(): return ["lib"]`;
    const report = await gateIn({
      ...pythonProject('notes', { first, requires: ['unbuilt'] }),
      'src/notes/__init__.py': pythonServer({ before: 'import unbuilt' }),
      'src/notes/private_key.pem': KEY,
      'deploy/key.pem': KEY,
      'uv.lock': 'not read',
    });
    assert.equal(existsSync(outside), false);
    assert.deepEqual(outcomesOf(report), { notes: 'probed' });
    const builds = report.targets[0].installScripts;
    assert.deepEqual(builds.map((each) => `${each.package} ${each.script} ${each.outcome}`).sort(), [
      'notes build ran',
      'notes build ran',
      'unbuilt build ran',
    ]);
    assert.ok(builds.every(({ sandbox }) => sandbox.verified));
    assert.ok(builds.some(({ behaviour }) => behaviour));
    assert.deepEqual(
      faultsOf(report).filter((fault) => fault.includes('.pem')),
      ['packaging/secret-file notes/id_rsa.pem'],
    );
  });

  test('a server on the official SDK, built by hatchling, passes with no finding', async () => {
    const report = await gateIn({
      'pyproject.toml': `[project]\nname = "notes"\nversion = "1.0.0"\ndependencies = ["mcp>=1.2,<2"]
[project.scripts]\nnotes = "notes:mcp.run"\n[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n`,
      'notes/__init__.py': `from mcp.server.fastmcp import FastMCP\nmcp = FastMCP("notes")
@mcp.tool()\ndef add(a: int, b: int) -> int:\n    "Adds two numbers."\n    return a + b\n`,
    });
    // How long Python takes to start depends on the machine.
    assert.deepEqual([report.verdict, faultsOf(report).filter((fault) => !fault.includes('slow-start'))], ['pass', []]);
  });

  test("a wheel's requirements are judged as its project's are", async () => {
    const wheel = wheelOf({
      name: 'tides',
      scripts: { tides: 'tides:main' },
      files: server(),
      requires: ['mcp>=1', 'fastmcp; extra == "dev"'],
    });
    const faults = faultsOf(await check({ cwd: folder(), targets: [wheel] }));
    assert.deepEqual(
      faults.map((fault) => fault.split(' ')[0]),
      ['dependencies/uncapped-sdk'],
    );
  });

  test('a build that fails is one error', async () => {
    const report = await gateIn(pythonProject('notes', { first: 'raise ValueError("no such folder: notes")' }));
    assert.deepEqual(
      [report.verdict, faultsOf(report)],
      ['fail', ['dependencies/install-script-failed pyproject.toml']],
    );
  });

  test('a release is gated by name, signed and verified', async () => {
    const options = { cwd: folder(), env: index.env, targets: ['pypi:tides@1.0.0'], evidence: 'evidence.json' };
    await keygen({ ...options, out: 'k' });
    assert.equal((await gate({ ...options, sign: 'k.key' })).verdict, 'pass');
    assert.equal((await verify({ ...options, key: 'k.pub' })).verdict, 'pass');
    assert.equal((await verify({ ...options, key: 'k.pub', targets: ['pypi:lib'] })).verdict, 'fail');
  });

  test("a plugin's launchers get their packages", async () => {
    const ROOT = '${CLAUDE_PLUGIN_ROOT}';
    const run = (command, ...args) => ({ command, args });
    const mcpServers = {
      uvx: run('uvx', '--python', '>=3.10', 'tides@1.0.0'),
      pipx: run('pipx', 'run', 'tides==1.0.0'),
      script: run('uv', 'run', `${ROOT}/script.py`),
      project: run('uv', `--directory=${ROOT}/app`, 'run', 'main.py'),
      path: run('uv', 'tool', 'run', '--from', `${ROOT}/tests/own`, 'own'),
      index: run('uvx', '--index-url', 'https://index.test/', 'tides==1.0.0'),
      git: run('uvx', '--from', 'git+https://git.test/tides@v1.0.0', 'tides'),
    };
    const needsLib = pythonServer({ before: 'import lib' });
    const report = await gateIn({
      '.claude-plugin/plugin.json': { name: 'tides', mcpServers },
      'script.py': `# /// script\n# dependencies = ["lib"]\n# ///\n${needsLib}`,
      'app/pyproject.toml': '[project]\nname = "app"\nversion = "1.0.0"\ndependencies = ["lib"]\n',
      'app/main.py': needsLib,
      ...Object.fromEntries(Object.entries(pythonProject('own')).map(([path, file]) => [`tests/own/${path}`, file])),
    });
    const probed = Object.fromEntries(Object.keys(mcpServers).map((name) => [name, 'probed']));
    assert.deepEqual(outcomesOf(report), { ...probed, index: 'not-started', git: 'not-started' });
  });

  test('an approval that was given without the code of a launcher admits only the rest', async () => {
    const mcpServers = {
      local: { command: 'python', args: ['s.py'] },
      uvx: { command: 'uvx', args: ['tides==1.0.0'] },
    };
    const options = { cwd: folder({ '.mcp.json': { mcpServers }, 's.py': pythonServer() }), env: index.env };
    const { digest } = await plan({ ...options, env: { ...index.env, PATH: index.env.PATH.split(':')[0] } });
    assert.deepEqual(outcomesOf(await gate({ ...options, approve: digest })), { local: 'probed', uvx: 'not-started' });
  });

  test('an approval does not admit a dependency that only the build reveals', async () => {
    const files = pythonProject('notes', { requires: ['lib'] });
    const gateApproved = async (declared) => {
      const pyproject = files['pyproject.toml'].replace('dependencies = ["lib"]', 'dynamic = ["dependencies"]');
      const cwd = folder({ ...files, 'pyproject.toml': pyproject + declared, 'server.json': '{}' });
      const options = { cwd, env: index.env };
      return outcomesOf(await gate({ ...options, approve: (await plan(options)).digest }));
    };
    assert.deepEqual(await gateApproved(''), { notes: 'not-started' });
    assert.deepEqual(await gateApproved('[tool.poetry.dependencies]\nlib = "^1.0"\n'), { notes: 'probed' });
  });

  test("a project elsewhere that a client's file names is a grant", async () => {
    const elsewhere = folder(pythonProject('notes'));
    const mcpServers = { notes: { command: 'uv', args: ['--directory', elsewhere, 'run', 'notes'] } };
    const report = await gateIn({ '.mcp.json': { mcpServers } });
    assert.deepEqual([report.plan.admitted, report.targets[0].installScripts ?? []], [false, []]);
    assert.equal(readdirSync(elsewhere).length, 3);
  });

  test('a typed uv run starts in the environment of its project', async () => {
    const cwd = folder({
      'pyproject.toml': '[project]\nname = "app"\nversion = "1.0.0"\ndependencies = ["lib"]\n',
      'main.py': pythonServer({ before: 'import lib' }),
      'uv.toml': `offline = true\npython-downloads = "never"\nindex-url = "${index.url}"\n`,
    });
    await promisify(execFile)('uv', ['sync', '--quiet', '--no-offline'], { cwd, env: index.env });
    const report = await gate({ cwd, env: index.env, command: ['uv', 'run', 'main.py'] });
    assert.deepEqual([report.verdict, faultsOf(report).filter((fault) => !fault.includes('slow-start'))], ['pass', []]);
  });

  test('it starts unaided from what argparse and a KeyError say', async () => {
    const before =
      'import argparse; p = argparse.ArgumentParser(); p.add_argument("--db", required=True); p.add_argument("port_name"); p.parse_args(); os.environ["TIDES_TOKEN"]';
    const wheel = wheelOf({
      name: 'tides',
      scripts: { tides: 'tides:main' },
      files: { 'tides.py': pythonServer({ before }) },
    });
    const [{ outcome, assumed }] = (await gateIn({}, { targets: [wheel] })).targets[0].servers;
    assert.deepEqual([outcome, assumed.env, assumed.args.includes('--db')], ['probed', ['TIDES_TOKEN'], true]);
  });
});
