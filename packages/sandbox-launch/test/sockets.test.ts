import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { executable, findProgram, folder } from '@plugproof/testkit';
import { launch } from '../src/index.ts';
import { hostWith, NAMESPACES, run, withNode } from './helpers.ts';
import { reachable, serveSockets } from './sockets.ts';

const PACKAGE = { 'node_modules/a/index.js': '' };

for (const [backend, available] of Object.entries(NAMESPACES)) {
  test(`${backend}: a socket that is bound after the launch cannot be reached`, available, async (t) => {
    if (backend === 'bubblewrap' && !spawnSync('bwrap', ['--help']).stdout.includes('--ro-overlay'))
      return t.skip('needs bubblewrap 0.11');
    const cwd = folder(PACKAGE);
    const command = reachable(['absolute', 'relative'], `require('node:events').once(process.stdin, 'data')`);
    const sandboxed = await launch({ backend, hostEnv: withNode(), mounts: [cwd], cwd, ...command });
    await serveSockets(t, cwd);
    sandboxed.stdin.write('go');
    assert.deepEqual(JSON.parse(await text(sandboxed.stdout)), ['own']);
    await sandboxed.stop();
  });
}

test('a bubblewrap without overlays launches, with every socket covered', NAMESPACES.bubblewrap, async (t) => {
  const old = `#!/bin/sh
case " $* " in *" --overlay-src "*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1;; esac
exec ${findProgram('bwrap')} "$@"\n`;
  const hostEnv = { PATH: `${folder({ bwrap: executable(old) })}:${hostWith().PATH}` };
  const cwd = folder(PACKAGE);
  const names = await serveSockets(t, cwd);
  const result = await run({ backend: 'bubblewrap', hostEnv, mounts: [cwd], cwd, ...reachable(names) });
  assert.deepEqual([result.json(), result.leftovers], [['own'], []]);
});
