import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder, plugproof } from '@plugproof/testkit';

test('sync shows drift as a diff and exits 1, until it is written', async () => {
  const cwd = folder({
    'package.json': { name: 'notes', version: '1.2.0' },
    '.claude-plugin/plugin.json': { name: 'notes', version: '1.1.0' },
  });
  const shown = await plugproof(['sync'], { cwd });
  assert.equal(shown.code, 1);
  assert.match(
    shown.stdout,
    /^\+\+\+ b\/\.claude-plugin\/plugin\.json\n@@ -3 \+3 @@\n- {2}"version": "1\.1\.0"\n\+ {2}"version": "1\.2\.0"$/m,
  );
  assert.equal((await plugproof(['sync', '--write'], { cwd })).code, 0);
  const again = await plugproof(['sync'], { cwd });
  assert.deepEqual([again.code, again.stdout], [0, 'Versions agree in 1 package.\n']);
});
