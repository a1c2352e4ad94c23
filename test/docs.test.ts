import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { LIMITS } from '@plugproof/core';
import { REPOSITORY } from '@plugproof/testkit';
import { generatedFiles } from '../scripts/derived-files.ts';

const read = (name) => readFileSync(join(REPOSITORY, name), 'utf8');
const pages = readdirSync(join(REPOSITORY, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

test('the rule and command pages, the schema and the list of exports match the source', async () => {
  for (const [name, text] of Object.entries(await generatedFiles()))
    assert.equal(read(name), text, `${name} is stale: npm run generate`);
});

test('every link between pages leads somewhere, and the README lists every page', () => {
  const broken = ['README.md', 'CONTRIBUTING.md', 'SECURITY.md', ...pages].flatMap((page) =>
    [
      ...read(page)
        .replace(/```[\s\S]*?```|`[^`\n]*`/g, '')
        .matchAll(/\]\((?![a-z]+:|#)([^)#]+)/g),
    ]
      .filter(([, link]) => !existsSync(join(REPOSITORY, dirname(page), link)))
      .map(([, link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
  assert.deepEqual(
    pages.filter((page) => !read('README.md').includes(`(${page})`)),
    [],
  );
});

test("a package's README points to no other file, since it is packed without them", () => {
  const libraries = readdirSync(join(REPOSITORY, 'packages')).filter((name) => name !== 'testkit');
  const pointers = ['apps/cli', ...libraries.map((name) => `packages/${name}`)].flatMap((folder) =>
    [
      ...read(`${folder}/README.md`)
        .replace(/```[\s\S]*?```/g, '')
        .matchAll(/\](?:\(|: +)(?!https:|#)\S+|\bdocs\/\S+\.md/g),
    ].map(([pointer]) => `${folder}: ${pointer}`),
  );
  assert.deepEqual(pointers, []);
});

test('the page of limits states each one', () => {
  for (const [name, value] of Object.entries(LIMITS)) {
    const [unit, size] = value < 2 ** 20 ? ['KiB', 2 ** 10] : ['MiB', 2 ** 20];
    const stated = name.endsWith('Bytes')
      ? `${(value / size).toLocaleString('en')} ${unit}`
      : value.toLocaleString('en');
    assert.match(read('docs/limits.md'), new RegExp(`\\| ${stated} \\| \`${name}\` \\|`));
  }
});
