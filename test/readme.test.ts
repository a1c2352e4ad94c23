import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { folder, needs, REPOSITORY } from '@plugproof/testkit';
import { needsLinux } from '@plugproof/testkit/packages';
import { startRegistry } from '@plugproof/testkit/registry';
import { buildSync } from 'esbuild';

const README = readFileSync(join(REPOSITORY, 'README.md'), 'utf8');

/** Each command of the README, with the output that it shows. */
const steps = [...README.matchAll(/```(sh|console)\n([\s\S]*?)```/g)].flatMap(([, kind, block]) =>
  kind === 'sh'
    ? block
        .trim()
        .split('\n')
        .map((command) => ({ command, shown: [] }))
    : block
        .split(/^\$ /m)
        .slice(1)
        .map((part) => ({ command: part.split('\n')[0], shown: part.split('\n').slice(1) })),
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

test('the commands of the README work, and print what it shows', {
  ...needs('bwrap', 'strace'),
  ...needsLinux,
}, async (t) => {
  const registry = await startRegistry({ packages: serverMemory() });
  t.after(() => registry.close());
  const [cwd, prefix] = [folder(), folder()];
  cpSync(join(REPOSITORY, 'examples'), join(cwd, 'examples'), { recursive: true });
  const env = {
    ...registry.env,
    npm_config_prefix: prefix,
    PATH: [join(prefix, 'bin'), registry.env.PATH].join(delimiter),
  };
  assert.match(README, /`npm start -- gate examples\/notes`/);
  for (const { command, shown } of [...steps, { command: 'npm start -- gate examples/notes', shown: ['PASS…'] }]) {
    const { code, stdout, stderr } = await new Promise((resolve) => {
      exec(command, { cwd: command.startsWith('npm') ? REPOSITORY : cwd, env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
    assert.equal(code, shown.some((line) => line.startsWith('FAIL')) ? 1 : 0, `${command}\n${stdout}${stderr}`);
    // An ellipsis stands for what the README leaves out.
    const pattern = shown
      .join('\n')
      .split(/\s*…\s*|\n+/)
      .map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
    assert.match(stdout, new RegExp(pattern.join('[\\s\\S]*?')), command);
  }
  assert.ok(existsSync(join(cwd, 'report.html')));
});
