import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { storeBytecode } from './build/bytecode.ts';
import { buildChunk, onlyCommand, splitChunks } from './build/chunks.ts';
import { licencesOf } from './build/licences.ts';

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');

export default defineConfig({
  entry: { plugproof: 'src/boot.ts', 'screen-worker': 'src/screen-worker.ts' },
  noExternal: [/^@plugproof\//],
  format: 'cjs',
  target: 'node20',
  removeNodeProtocol: false,
  banner: { js: '#!/usr/bin/env node' },
  silent: true,
  async onSuccess() {
    const { plugin, buildChunks } = splitChunks();
    const entryPoints = ['src/main.ts'];
    const results = [
      await buildChunk('dist/main.cjs', { entryPoints, plugins: [plugin] }),
      await buildChunk('dist/check.cjs', { entryPoints, plugins: [onlyCommand('check'), plugin] }),
      ...(await buildChunks('dist')),
    ];
    const inputs = results.flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {}));
    writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(inputs));
    storeBytecode('dist/plugproof.cjs');
  },
});
