import { existsSync } from 'node:fs';
import { defineConfig } from 'tsup';

export default defineConfig({
  // `internal` is what sibling packages share. It carries no promise of compatibility.
  entry: ['src/index.ts', 'src/internal.ts'].filter((file) => existsSync(file)),
  format: 'esm',
  target: 'node20',
  // `npm run typecheck` checks the source once; here a dependency's types come from its build.
  dts: { compilerOptions: { paths: {}, noCheck: true } },
  removeNodeProtocol: false,
  clean: true,
  silent: true,
});
