import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { defineConfig } from 'tsup';
import { ascii, CHUNK_OPTIONS, splitChunks } from './build/chunks.ts';
import { licencesOf } from './build/licences.ts';

async function buildChunks(): Promise<void> {
  const writeLicences = (inputs: string[]) => writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(inputs));
  await build({
    ...CHUNK_OPTIONS,
    entryPoints: ['src/main.ts'],
    outfile: 'dist/main.js',
    plugins: [splitChunks('dist', writeLicences)],
  });
  writeFileSync('dist/main.js', ascii(readFileSync('dist/main.js', 'utf8')));
}

/** V8 stores the bytecode of the functions that have run, so the examples are run. Without a sandbox it is merely less. */
function storeBytecode(): void {
  for (const command of ['check', 'gate']) {
    spawnSync(
      process.execPath,
      [
        'dist/plugproof.cjs',
        command,
        '../../examples',
        '--no-config',
        ...(command === 'gate' ? ['--sandbox', 'unshare'] : []),
      ],
      {
        env: { PATH: process.env.PATH, PLUGPROOF_STORE_BYTECODE: '1' },
        timeout: 60_000,
      },
    );
  }
}

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');

export default defineConfig({
  entry: { plugproof: 'src/boot.ts' },
  format: 'cjs',
  target: 'node20',
  removeNodeProtocol: false,
  banner: { js: '#!/usr/bin/env node' },
  silent: true,
  async onSuccess() {
    await buildChunks();
    storeBytecode();
  },
});
