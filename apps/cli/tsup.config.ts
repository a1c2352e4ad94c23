import { rmSync, writeFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';
import { build, defineConfig, type Options } from 'tsup';
import { licencesOf } from './build/licences.ts';
import { vendorFiles } from './build/vendor.ts';

const vendorEntries: Record<string, string> = {};
const bundledFiles: string[] = [];

const listBundledFiles: Plugin = {
  name: 'list-bundled-files',
  setup: ({ onEnd }) => onEnd(({ metafile }) => void bundledFiles.push(...Object.keys(metafile?.inputs ?? {}))),
};

/** `check` and `serve` need half of the code and are run the most, so each has a bundle without the other commands. */
const onlyCommand = (name: string): Plugin => ({
  name: 'only-command',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/commands\// }, ({ path }) => ({ external: path !== `./commands/${name}.ts` })),
});

/** One character beyond ASCII makes Node decode a whole file slowly, and esbuild leaves those of regular expressions. */
const toAscii = (code: string) =>
  code.replace(/[^\0-\x7f]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

const bundle = (entry: Record<string, string>, ...plugins: Plugin[]): Options => ({
  config: false,
  entry,
  // Node loads CommonJS faster than ES modules.
  format: 'cjs',
  // Node parses every byte at each start, and the package must stay under 6 MB.
  minify: true,
  target: 'node20',
  removeNodeProtocol: false,
  silent: true,
  esbuildPlugins: [...plugins, listBundledFiles],
  plugins: [{ name: 'to-ascii', renderChunk: (code) => ({ code: toAscii(code) }) }],
  esbuildOptions(options) {
    options.mainFields = ['module', 'main'];
    options.supported = { 'dynamic-import': false };
  },
});

rmSync('dist', { recursive: true, force: true });

export default defineConfig({
  ...bundle({ plugproof: 'src/boot.ts' }),
  banner: { js: '#!/usr/bin/env node' },
  // These come in turn: our bundles tell which vendor files are needed, and all of them tell which licences.
  async onSuccess() {
    const vendor = vendorFiles(vendorEntries);
    await build(bundle({ main: 'src/main.ts', 'screen-worker': 'src/screen-worker.ts' }, vendor));
    for (const name of ['check', 'serve']) await build(bundle({ [name]: 'src/main.ts' }, onlyCommand(name), vendor));
    await build(bundle(vendorEntries));
    writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(bundledFiles));
  },
});
