import { defineConfig } from 'tsup';

export default defineConfig({
  entry: ['src/index.ts'],
  format: 'esm',
  target: 'node20',
  // Without the workspace's paths, a dependency's types come from its build and are not checked again.
  dts: { compilerOptions: { paths: {} } },
  removeNodeProtocol: false,
  clean: true,
  silent: true,
});
