import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mapLaunch, spell } from '@plugproof/core/internal';
import { targetsOf } from '@plugproof/testkit/rules';
import fc from 'fast-check';
import { saved, soundPackages } from './packages.ts';

const PLAIN = 'AUTHORS-TEXT';
const lookAlike = fc
  .array(fc.constantFrom('<data>', '<project>', '<package>', '<home>', '<env:V>', '<', '>', 'a'), {
    minLength: 1,
    maxLength: 4,
  })
  .map((pieces) => pieces.join(''));

async function serversOf(format, text) {
  const targets = await targetsOf(saved(soundPackages(text)[format]));
  return targets.flatMap(({ target }) => target.servers).filter(({ unstarted }) => !unstarted);
}

for (const format of Object.keys(soundPackages())) {
  test(`${format}: text that reads like a folder or a variable stays text`, async () => {
    const withPlainText = await serversOf(format, PLAIN);
    assert.ok(withPlainText.length > 0);
    for (const { words } of withPlainText) assert.match(JSON.stringify(words), new RegExp(PLAIN));
    const started = (servers) => JSON.stringify(servers.map(({ words, variables }) => ({ words, variables })));
    await fc.assert(
      fc.asyncProperty(lookAlike, async (text) => {
        const servers = await serversOf(format, text);
        assert.equal(started(servers), started(withPlainText).replaceAll(PLAIN, text));
        for (const { launch, words } of servers) assert.deepEqual(mapLaunch(words, spell), launch);
      }),
      { seed: 20261229, numRuns: 6 },
    );
  });
}

test("a folder in a bundle's default is a part of the word, and makes no variable", async () => {
  const [{ words, variables }] = await serversOf('mcpb', '<data>');
  assert.deepEqual(words.env.A, [{ folder: 'home' }, '/<data>', { variable: 'l' }, '<data>']);
  assert.deepEqual(
    variables.map(({ name }) => name),
    ['l'],
  );
});
