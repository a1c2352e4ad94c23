import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { storeBytecode } from './build/bytecode.ts';
import { buildChunks } from './build/chunks.ts';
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
    writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(await buildChunks()));
    storeBytecode('dist/plugproof.cjs');
  },
});
