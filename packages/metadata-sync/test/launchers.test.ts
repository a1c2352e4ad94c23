import assert from 'node:assert/strict';
import { test } from 'node:test';
import { launcherSites } from '../src/versions/launchers.ts';

function pinsIn([command, ...args], registry = 'npm') {
  const declared = {
    command: { value: command },
    args: args.map((value, index) => ({ value, at: { file: '.mcp.json', pointer: `/${index}` } })),
  };
  const sites = launcherSites({ servers: [{ format: 'claude-code', declared }] }, { registry, name: 'notes' });
  return sites.map(({ version, at }) => `${version} at ${at.pointer}`);
}

test("the package's own pin is found in every form of launcher", () => {
  assert.deepEqual(pinsIn(['npx', '-y', 'notes@1.2.3']), ['1.2.3 at /1']);
  assert.deepEqual(pinsIn(['env', 'A=1', 'npx', '--package=notes@1.2.3', 'bin']), ['1.2.3 at /2']);
  assert.deepEqual(pinsIn(['cmd', '/c', 'npx -y notes@1.2.3']), ['1.2.3 at /1']);
  assert.deepEqual(pinsIn(['deno', 'run', '-A', 'npm:notes@1.2.3']), ['1.2.3 at /2']);
  assert.deepEqual(pinsIn(['./start.sh', 'notes@1.2.3']), ['1.2.3 at /0']);
  assert.deepEqual(pinsIn(['uvx', '--from=Notes[cli]==1.2.3', 'bin'], 'pypi'), ['1.2.3 at /0']);
  assert.deepEqual(pinsIn(['npx', 'other@1.2.3', 'notes@latest']), []);
});
