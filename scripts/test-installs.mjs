// Tries what users would install, outside the checkout. It installs from the configured npm registry, so it is a step of
// CI and not of `npm test`, whose tests reach nothing but their own loopback servers.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import { publint } from 'publint';
import { ROOT } from './shell.mjs';

const LIBRARIES = readdirSync(join(ROOT, 'packages')).filter((name) => name !== 'testkit');
const scratch = mkdtempSync(join(tmpdir(), 'plugproof-installs-'));
const tool = (name) => join(ROOT, 'node_modules/.bin', name);
const manifestOf = (folder) => JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));
const hasMainEntry = (library) => '.' in manifestOf(`packages/${library}`).exports;
const tarballs = new Map();

// `npm run` hands down settings and a PATH that a user's shell would not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(?:registry|cache)$)|^INIT_CWD$/.test(name)),
);
env.PATH = env.PATH.split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);

const run = (cwd, command, ...args) =>
  promisify(execFile)(command, args, { cwd, env }).catch((error) => assert.fail(`${error.message}\n${error.stdout}`));

/** A new project with these dependencies. Our other packages come from their tarballs, should one be needed. */
async function install(name, dependencies) {
  const project = join(scratch, name);
  mkdirSync(project);
  const overrides = Object.fromEntries(
    [...tarballs].map(([each, file]) => [each, `file:${file}`]).filter(([each]) => each.startsWith('@')),
  );
  writeFileSync(
    join(project, 'package.json'),
    JSON.stringify({ private: true, type: 'module', dependencies, overrides }),
  );
  await run(project, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline');
  cpSync(join(ROOT, 'examples'), join(project, 'examples'), { recursive: true });
  return project;
}

async function gatesTheExample(project) {
  const { stdout } = await run(
    project,
    join(project, 'node_modules/.bin/plugproof'),
    'gate',
    'examples/notes',
    '--format',
    'json',
    '--output',
    'report.json',
  );
  assert.match(stdout, /PASS/);
  const { verdict, targets } = JSON.parse(readFileSync(join(project, 'report.json'), 'utf8'));
  assert.deepEqual([verdict, targets[0].servers[0].sandbox.verified], ['pass', true]);
}

async function lint(file) {
  const { messages } = await publint({
    pack: { tarball: new Uint8Array(readFileSync(file)).buffer },
    level: 'warning',
  });
  assert.deepEqual(messages, []);
}

describe('installs', { concurrency: 3 }, () => {
  before(async () => {
    await run(
      ROOT,
      tool('pnpm'),
      '--recursive',
      '--filter=!@plugproof/testkit',
      '--filter=!plugproof-workspace',
      'pack',
      '--pack-destination',
      scratch,
    );
    for (const folder of ['apps/cli', ...LIBRARIES.map((name) => `packages/${name}`)]) {
      const { name, version } = manifestOf(folder);
      tarballs.set(name, join(scratch, `${name.replace('@', '').replace('/', '-')}-${version}.tgz`));
    }
  });
  after(() => rmSync(scratch, { recursive: true, force: true }));

  test('the committed repository installs from git, and gates the example', async () => {
    await gatesTheExample(await install('git', { [manifestOf('.').name]: `git+${pathToFileURL(ROOT)}` }));
  });

  test("the CLI's tarball is under 6 MB with its licences, and gates the example", async (t) => {
    await lint(tarballs.get('plugproof'));
    const project = await install('cli', { plugproof: `file:${tarballs.get('plugproof')}` });
    const modules = join(project, 'node_modules');
    const bytes = readdirSync(modules, { recursive: true }).reduce(
      (sum, name) => sum + statSync(join(modules, name)).size,
      0,
    );
    t.diagnostic(`${(bytes / 1e6).toFixed(2)} MB installed`);
    assert.ok(bytes < 6e6, `${bytes} bytes`);
    assert.match(
      readFileSync(join(modules, 'plugproof/dist/THIRD-PARTY-LICENSES.txt'), 'utf8'),
      /^ajv \d.*\n[\s\S]*Permission is hereby granted/m,
    );
    await gatesTheExample(project);
  });

  for (const library of LIBRARIES) {
    const name = `@plugproof/${library}`;
    test(`${name} alone: publint, types and its README example`, async () => {
      const file = tarballs.get(name);
      await lint(file);
      const { types, problems } = await checkPackage(createPackageFromTarballData(readFileSync(file)));
      // The packages are ES modules only, so how `require` would see them does not count.
      const real = problems.filter(
        ({ resolutionKind }) => resolutionKind !== 'node10' && resolutionKind !== 'node16-cjs',
      );
      assert.deepEqual([types.kind, real], ['included', []]);

      const project = await install(library, { [name]: `file:${file}` });
      if (['policy', 'rules'].includes(library)) assert.ok(!existsSync(join(project, 'node_modules/execa')));
      if (!hasMainEntry(library)) {
        await run(project, process.execPath, '--input-type=module', '-e', `import '${name}/internal'`);
        return;
      }
      const [, example] = /```js\n([\s\S]*?)```/.exec(
        readFileSync(join(project, 'node_modules', name, 'README.md'), 'utf8'),
      );
      writeFileSync(join(project, 'example.js'), example);
      await run(project, process.execPath, 'example.js');
    });
  }

  test('every library compiles in a strict consumer, declarations included', async () => {
    const names = LIBRARIES.filter(hasMainEntry).map((library) => `@plugproof/${library}`);
    const project = await install('types', {
      '@types/node': '20',
      ...Object.fromEntries(names.map((name) => [name, `file:${tarballs.get(name)}`])),
    });
    const uses =
      "// @ts-expect-error: the types must be real, not any\nawait (await import('@plugproof/api')).check({ failOn: 'never' });\n";
    writeFileSync(
      join(project, 'use.ts'),
      `${names.map((name, index) => `export * as library${index} from '${name}';\n`).join('')}${uses}`,
    );
    await run(project, tool('tsc'), '--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2023', 'use.ts');
  });
});
