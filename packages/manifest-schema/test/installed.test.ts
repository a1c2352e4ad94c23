import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { test } from 'node:test';
import { check } from '@plugproof/api';
import { folder } from '@plugproof/testkit';

test('of the versions in a cache, the highest is taken, and a release before its prereleases', async () => {
  const versions = ['0.10.0', '0.10.0-rc.2', '0.9.0'];
  const HOME = folder(
    Object.fromEntries(
      versions.map((version) => [
        `.codex/plugins/cache/m/a/${version}/.codex-plugin/plugin.json`,
        { name: 'a', version },
      ]),
    ),
  );
  const { targets } = await check({ cwd: folder(), env: { HOME, USERPROFILE: HOME }, installed: true });
  assert.deepEqual(
    targets.map(({ path }) => basename(path)),
    ['0.10.0'],
  );
});
