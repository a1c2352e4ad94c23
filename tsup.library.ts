import { defineConfig } from 'tsup';

export default defineConfig({
  entry: ['src/index.ts'],
  format: 'esm',
  target: 'node20',
  // `npm run typecheck` checks the source once; here a dependency's types come from its build.
  dts: { compilerOptions: { paths: {}, noCheck: true } },
  removeNodeProtocol: false,
  clean: true,
  silent: true,
});
