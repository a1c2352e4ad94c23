import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { mutated, ODD_VALUES, pathsIn, readEveryWay } from './mutations.ts';
import { soundPackages } from './packages.ts';

const change = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...ODD_VALUES.slice(0, 2)).map((value) => ({ value })) },
  { weight: 4, arbitrary: fc.constantFrom(...ODD_VALUES).map((value) => ({ value })) },
  fc.jsonValue({ maxDepth: 2 }).map((value) => ({ value })),
  fc.constantFrom('__proto__', 'constructor', 'toString').map((key) => ({ key })),
);

for (const [format, sound] of Object.entries(soundPackages())) {
  test(`${format}: no value makes check, a report, sync or import crash`, async () => {
    assert.ok((await readEveryWay(sound)).targets.some(({ formats }) => formats.includes(format)));
    // First each file in turn, with an object for every value at its top level.
    for (const file of Object.keys(sound)) {
      const top = pathsIn(sound).filter((path) => path[0] === file && path.length === 2);
      if (top.length > 0)
        await readEveryWay(
          mutated(
            sound,
            top.map((path) => [path, { value: ODD_VALUES[0] }]),
          ),
        );
    }
    const edits = fc.array(fc.tuple(fc.constantFrom(...pathsIn(sound)), change), { minLength: 1, maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(edits, async (chosen) => void (await readEveryWay(mutated(sound, chosen)))),
      { seed: 20261229, numRuns: 15 },
    );
  });
}
