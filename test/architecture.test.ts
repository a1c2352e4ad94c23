import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { REPOSITORY } from '@plugproof/testkit';

/** What each package may import of ours. `type:` allows its types only. */
const LIBRARIES = {
  core: [],
  artifact: ['core'],
  'manifest-schema': ['core'],
  'metadata-sync': ['core', 'manifest-schema'],
  'sandbox-launch': [],
  'runtime-probe': ['core'],
  rules: ['core', 'manifest-schema', 'metadata-sync', 'type:runtime-probe', 'type:sandbox-launch'],
  policy: ['core', 'type:sandbox-launch'],
  'evidence-signing': ['core'],
  runner: ['core'],
  report: ['core'],
};
const ALLOWED = {
  ...Object.fromEntries(Object.entries(LIBRARIES).map(([name, allowed]) => [`packages/${name}`, allowed])),
  'packages/api': Object.keys(LIBRARIES),
  'apps/cli': ['api'],
};
const IO = /^node:(?:fs|child_process|net|http|https|dns|os)(?:\/|$)/;
const FORBIDDEN = {
  'packages/rules': IO,
  'packages/policy': IO,
  'packages/runtime-probe': /^(?:node:child_process|execa)$/,
};

const sourcesOf = (folder) =>
  readdirSync(join(REPOSITORY, folder, 'src'), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => ({ name, text: readFileSync(join(REPOSITORY, folder, 'src', name), 'utf8') }));

const importsOf = ({ name, text }) =>
  [...text.matchAll(/^(?:import|export) (type )?[^;'=]*?from '([^']+)'|(?<!typeof )\bimport\('([^']+)'\)/gm)].map(
    ([, type, bare, lazy]) => ({
      name,
      specifier: bare ?? lazy,
      typeOnly: Boolean(type),
    }),
  );

test('the table has every package', () => {
  const found = readdirSync(join(REPOSITORY, 'packages')).filter((name) => name !== 'testkit');
  assert.deepEqual(found.sort(), [...Object.keys(LIBRARIES), 'api'].sort());
});

for (const [folder, allowed] of Object.entries(ALLOWED)) {
  test(`${folder} imports only what it may, and declares what it imports`, () => {
    const imports = sourcesOf(folder).flatMap(importsOf);
    const wrong = imports.filter(({ specifier, typeOnly }) => {
      const ours = /^@plugproof\/([^/]*)/.exec(specifier)?.[1];
      if (ours) return !allowed.includes(ours) && !(typeOnly && allowed.includes(`type:${ours}`));
      return (!typeOnly && FORBIDDEN[folder]?.test(specifier)) || /^(?:\.\.\/)+[\w-]+\/src\//.test(specifier);
    });
    assert.deepEqual(wrong, []);
    const { dependencies, devDependencies } = JSON.parse(
      readFileSync(join(REPOSITORY, folder, 'package.json'), 'utf8'),
    );
    const used = imports
      .filter(({ specifier }) => !/^(?:\.|node:)/.test(specifier))
      .map(({ specifier }) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0]);
    assert.deepEqual(
      [...new Set(used)].sort(),
      Object.keys((folder === 'apps/cli' ? devDependencies : dependencies) ?? {}).sort(),
    );
  });
}

test('no library prints or exits', () => {
  const offenders = Object.keys(ALLOWED)
    .filter((folder) => folder !== 'apps/cli')
    .flatMap((folder) => sourcesOf(folder).map((source) => ({ ...source, folder })))
    // A script that is embedded as a template string runs in a process of its own.
    .filter(({ text }) =>
      /\bconsole\.\w+\(|\bprocess\.(?:exit\(|exitCode|stdout\.write|stderr\.write)/.test(text.replace(/`[^`]*`/g, '')),
    );
  assert.deepEqual(
    offenders.map(({ folder, name }) => `${folder}/src/${name}`),
    [],
  );
});
