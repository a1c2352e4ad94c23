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

const withoutBlocks = (page) => read(page).replace(/^```[\s\S]*?^```/gm, '');

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  [...withoutBlocks(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page, link) {
  const [file, anchor] = link.split('#');
  const target = file ? join(dirname(page), file) : page;
  return existsSync(join(REPOSITORY, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

test('every link leads to a file and a heading that exist, and the README lists every page', () => {
  const broken = ['README.md', 'CONTRIBUTING.md', 'SECURITY.md', ...pages].flatMap((page) =>
    [
      ...withoutBlocks(page)
        .replace(/`[^`\n]*`/g, '')
        .matchAll(/\]\((?![a-z]+:)([^)]+)/g),
    ]
      .filter(([, link]) => !leadsSomewhere(page, link))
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

test('the page of reports explains each code of what was not checked', () => {
  const [union] = /type NotCheckedCode =[\s\S]*?';/.exec(read('packages/core/src/finding.ts'));
  const [table] = /^## Not checked[\s\S]*?^## /m.exec(read('docs/reports.md'));
  const codes = [...union.matchAll(/\| '([a-z-]+)'/g)].map(([, code]) => code);
  const explained = [...table.matchAll(/^\| (.+?) \|/gm)].flatMap(
    ([, cell]) => cell.match(/(?<=`)[a-z-]+(?=`)/g) ?? [],
  );
  assert.deepEqual(explained.filter((code) => code !== 'code').sort(), codes.sort());
});
