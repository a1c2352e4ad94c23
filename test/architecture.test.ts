import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { REPOSITORY } from '@plugproof/testkit';
import ts from 'typescript';

const IO = /^node:(?:fs|child_process|net|http|https|dns|os)(?:\/|$)/;
const FORBIDDEN = {
  'packages/rules': IO,
  'packages/policy': IO,
  'packages/runtime-probe': /^(?:node:child_process|execa)$/,
};

const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8');

/** The table of packages. Its last column is `none`, `all` (the rows above), or names, some after the words `types of`. */
function packagesIn(page) {
  const [, ...rows] = /^\|.*\| Imports \|\n((?:\|.*\n)+)/m.exec(page)[1].trimEnd().split('\n');
  const names = rows.map((row) => /`([^`]+)`/.exec(row)[1]);
  return rows.map((row, index) => {
    const [values, types = []] = row
      .split('|')
      .at(-2)
      .split('types of')
      .map((part) => part.match(/[a-z-]+/g) ?? []);
    return {
      folder: names[index] === 'plugproof' ? 'apps/cli' : `packages/${names[index]}`,
      values: values.includes('all') ? names.slice(0, index) : values,
      types,
    };
  });
}

/** Every static, dynamic and type import of a file. `target` is the path that a relative one leads to. */
function importsOf(file, text) {
  const imports = [];
  const add = ({ text: specifier }, typeOnly) => {
    const target = specifier.startsWith('.') ? posix.join(file, '..', specifier) : undefined;
    imports.push({ file, specifier, target, typeOnly });
  };
  const visit = (node) => {
    if (node.moduleSpecifier) add(node.moduleSpecifier, (node.importClause ?? node).isTypeOnly);
    else if (ts.isImportTypeNode(node)) add(node.argument.literal, true);
    else if (node.expression?.kind === ts.SyntaxKind.ImportKeyword) add(node.arguments[0], false);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest));
  return imports;
}

function isAllowed({ specifier, target, typeOnly }, { folder, values, types }) {
  if (target) return target.startsWith(`${folder}/`);
  const ours = /^@plugproof\/([^/]*)/.exec(specifier)?.[1];
  if (ours) return values.includes(ours) || (typeOnly && types.includes(ours));
  return typeOnly || !FORBIDDEN[folder]?.test(specifier);
}

function circlesIn(imports) {
  const circles = new Set();
  const finished = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.add([...trail.slice(trail.indexOf(file)), file].join(' → '));
    else if (!finished.has(file)) {
      for (const each of imports) if (each.file === file && each.target) visit(each.target, [...trail, file]);
      finished.add(file);
    }
  };
  for (const { file } of imports) visit(file, []);
  return [...circles];
}

const PACKAGES = packagesIn(read('docs/architecture.md'));
const sourcesOf = (folder) =>
  readdirSync(join(REPOSITORY, folder, 'src'), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => `${folder}/src/${name.replaceAll('\\', '/')}`);

test('the table has every package', () => {
  const found = readdirSync(join(REPOSITORY, 'packages')).filter((name) => name !== 'testkit');
  assert.deepEqual(PACKAGES.map(({ folder }) => folder).sort(), [
    'apps/cli',
    ...found.sort().map((name) => `packages/${name}`),
  ]);
});

for (const row of PACKAGES) {
  const imports = sourcesOf(row.folder).flatMap((file) => importsOf(file, read(file)));

  test(`${row.folder} imports only what the table allows`, () => {
    assert.deepEqual(
      imports.filter((each) => !isAllowed(each, row)),
      [],
    );
  });

  test(`${row.folder} declares what it imports`, () => {
    const { dependencies = {}, devDependencies = {} } = JSON.parse(read(`${row.folder}/package.json`));
    // The build copies in what is only a development dependency: all of it for the CLI, and its types for a library.
    const isCopied = ({ name, typeOnly }) => name in devDependencies && (typeOnly || row.folder === 'apps/cli');
    const needed = imports
      .filter(({ specifier, target }) => !target && !specifier.startsWith('node:'))
      .map(({ specifier, typeOnly }) => ({ name: /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0], typeOnly }))
      .filter((each) => !isCopied(each));
    assert.deepEqual([...new Set(needed.map(({ name }) => name))].sort(), Object.keys(dependencies).sort());
  });

  test(`${row.folder} has no circle of imports`, () => assert.deepEqual(circlesIn(imports), []));
}

test('these checks see an import from the app, a value among types, and a circle of type and dynamic imports', () => {
  const [row] = packagesIn('| Name | Imports |\n|---|---|\n| `a` | core; types of `report` |\n');
  const imports = [
    ...importsOf('packages/a/src/x.ts', "import '../../../apps/cli/package.json'; export type { Y } from './y.ts';"),
    ...importsOf('packages/a/src/y.ts', "import type { R } from '@plugproof/report'; await import('./x.ts');"),
    ...importsOf('packages/a/src/z.ts', "import '@plugproof/core/internal'; import { r } from '@plugproof/report';"),
  ];
  assert.deepEqual(
    imports.filter((each) => !isAllowed(each, row)).map(({ file }) => file),
    ['packages/a/src/x.ts', 'packages/a/src/z.ts'],
  );
  assert.deepEqual(circlesIn(imports), ['packages/a/src/x.ts → packages/a/src/y.ts → packages/a/src/x.ts']);
});

test('no library prints or exits', () => {
  const offenders = PACKAGES.filter(({ folder }) => folder !== 'apps/cli')
    .flatMap(({ folder }) => sourcesOf(folder))
    // A script that is embedded as a template string runs in a process of its own.
    .filter((file) =>
      /\bconsole\.\w+\(|\bprocess\.(?:exit\(|exitCode|stdout\.write|stderr\.write)/.test(
        read(file).replace(/`[^`]*`/g, ''),
      ),
    );
  assert.deepEqual(offenders, []);
});
