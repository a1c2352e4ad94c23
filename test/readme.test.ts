// Runs each `console` block of the README and the manual, and holds the CLI to the output that is shown. A block that
// needs a package which the loopback registry lacks is marked `shellsession`, and is not run.
import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { CLI, folder, needs, REPOSITORY } from '@plugproof/testkit';
import { needsLinux } from '@plugproof/testkit/packages';
import { startRegistry } from '@plugproof/testkit/registry';
import { buildSync } from 'esbuild';

const read = (page) => readFileSync(join(REPOSITORY, page), 'utf8');

/** Each command of a page, with the output that it shows. */
const stepsOf = (text) =>
  [...text.matchAll(/^```console\n([\s\S]*?)^```/gm)]
    .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
    .map((step) => step.split('\n'))
    .map(([command, ...shown]) => ({ command, shown: shown.join('\n') }));

/** A page gives a file as a paragraph that holds only its name, followed by a code block. */
const filesOf = (text) => [...text.matchAll(/^`([\w.-]+)`:\n\n```\w+\n([\s\S]*?)^```/gm)];

const PAGES = ['README.md', ...readdirSync(join(REPOSITORY, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && page !== 'docs/rules.md' && stepsOf(read(page)).length > 0,
);

/** The real server-memory with its own dependencies in place, so that a loopback registry can serve it. */
function serverMemory() {
  const root = join(REPOSITORY, 'packages/testkit/node_modules/@modelcontextprotocol/server-memory');
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const bundle = (contents) =>
    buildSync({
      stdin: { contents, resolveDir: join(REPOSITORY, 'packages/testkit') },
      bundle: true,
      format: 'esm',
      platform: 'node',
      write: false,
    }).outputFiles[0].text;
  const sdk = '@modelcontextprotocol/sdk';
  const library = (name, version, dependencies, code) => ({
    'package.json': {
      name,
      version,
      type: 'module',
      exports: { '.': './index.js', './*': './index.js' },
      dependencies,
    },
    'index.js': code,
  });
  const parts = ['server/mcp', 'server/stdio', 'types'].map((part) => `export * from '${sdk}/${part}.js';`);
  return [
    library('zod', '4.0.0', {}, bundle("export * from 'zod';")),
    library(sdk, '1.32.3', { zod: '4' }, bundle(parts.join('\n'))),
    { 'package.json': manifest, 'dist/index.js': readFileSync(join(root, 'dist/index.js'), 'utf8') },
  ];
}

const shell = (command, options) =>
  new Promise((resolve) => {
    exec(`{ ${command}; } 2>&1`, options, (error, output) => resolve({ code: error?.code ?? 0, output }));
  });

function exitCodeOf(shown) {
  if (/^plugproof: /m.test(shown)) return 2;
  return /^FAIL|would change/m.test(shown) ? 1 : 0;
}

/** The lines must come in this order. An ellipsis stands for what the page leaves out. */
function assertShows(output, shown, command) {
  let position = 0;
  for (const piece of shown.split(/\s*…\s*|\n+/)) {
    position = output.indexOf(piece, position);
    assert.ok(position >= 0, `${command}\ndoes not print\n${piece}\nin\n${output}`);
    position += piece.length;
  }
}

test('the commands of the manual work, and print what it shows', {
  ...needs('bwrap', 'strace'),
  ...needsLinux,
}, async (t) => {
  const registry = await startRegistry({ packages: serverMemory() });
  t.after(() => registry.close());
  const built = folder();
  symlinkSync(CLI, join(built, 'plugproof'));

  for (const page of PAGES) {
    await t.test(page, async () => {
      const [cwd, prefix] = [folder(), folder()];
      cpSync(join(REPOSITORY, 'examples'), join(cwd, 'examples'), { recursive: true });
      for (const [, name, content] of filesOf(read(page))) writeFileSync(join(cwd, name), content);
      // `doctor` must not reach this machine's container engines.
      const noEngine = `unix://${join(prefix, 'none.sock')}`;
      const env = {
        ...registry.env,
        npm_config_prefix: prefix,
        XDG_STATE_HOME: prefix,
        DOCKER_HOST: noEngine,
        CONTAINER_HOST: noEngine,
        // The README installs the command itself.
        PATH: [page === 'README.md' ? join(prefix, 'bin') : built, registry.env.PATH].join(delimiter),
      };
      for (const { command, shown } of stepsOf(read(page))) {
        const { code, output } = await shell(command, { cwd: command.startsWith('npm') ? REPOSITORY : cwd, env });
        assert.equal(code, exitCodeOf(shown), `${command}\n${output}`);
        assertShows(output, shown, command);
      }
    });
  }
});
