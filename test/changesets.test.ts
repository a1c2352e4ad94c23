import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { VERSION } from '@plugproof/api';
import { folder, REPOSITORY } from '@plugproof/testkit';
import { parse } from 'yaml';

const read = (path) => JSON.parse(readFileSync(join(REPOSITORY, path), 'utf8'));
const LIBRARIES = readdirSync(join(REPOSITORY, 'packages')).map((name) => `@plugproof/${name}`);

/** The CLI bundles every library, so a library's fix reaches its users only with a release of the CLI. */
function faultsIn(dir) {
  const files = readdirSync(dir).filter((file) => file.endsWith('.md') && file !== 'README.md');
  return files.flatMap((file) => {
    const { plugproof = 'none', ...others } = parse(readFileSync(join(dir, file), 'utf8').split(/^---/m)[1]) ?? {};
    const names = Object.keys(others);
    return [
      ...names.filter((name) => !LIBRARIES.includes(name)).map((name) => `${file}: there is no package ${name}`),
      ...(names.length > 0 && plugproof === 'none' ? [`${file}: add "plugproof": patch`] : []),
    ];
  });
}

test('every changeset for a library also releases the CLI', () => {
  assert.deepEqual(faultsIn(join(REPOSITORY, '.changeset')), []);
});

test('a changeset that leaves the CLI out, or misspells a package, is refused', () => {
  const dir = folder({
    'a.md': '---\n"@plugproof/core": patch\n---\n\nA fix.\n',
    'b.md': '---\n"@plugproof/core": patch\nplugproof: patch\n---\n\nA fix.\n',
    'c.md': '---\n"@plugproof/cor": patch\nplugproof: patch\n---\n\nA fix.\n',
  });
  assert.deepEqual(faultsIn(dir), ['a.md: add "plugproof": patch', 'c.md: there is no package @plugproof/cor']);
});

test("the version that reports name is the CLI's, and the two are released together", () => {
  assert.equal(VERSION, read('apps/cli/package.json').version);
  assert.ok(
    read('.changeset/config.json').fixed.some(
      (names) => names.includes('plugproof') && names.includes('@plugproof/api'),
    ),
  );
});
