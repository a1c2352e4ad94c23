import { defineConfig } from 'tsup';

export default defineConfig({
  entry: { plugproof: 'src/main.ts' },
  format: 'cjs',
  target: 'node20',
  noExternal: [/./],
  removeNodeProtocol: false,
  banner: { js: '#!/usr/bin/env node' },
  esbuildOptions(options) {
    options.mainFields = ['module', 'main'];
  },
  clean: true,
  silent: true,
});
