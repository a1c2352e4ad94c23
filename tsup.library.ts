import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineConfig } from 'tsup';

const sandboxTypes = resolve('../sandbox-launch/dist/index.d.ts');

export default defineConfig({
  // `internal` is what sibling packages share. It carries no promise of compatibility.
  entry: ['src/index.ts', 'src/internal.ts'].filter((file) => existsSync(file)),
  format: 'esm',
  target: 'node20',
  // `npm run typecheck` checks the source once; here a dependency's types come from its build.
  // With a path, the sandbox's types are copied into a package that has it only as a development dependency.
  dts: { compilerOptions: { paths: { '@plugproof/sandbox-launch': [sandboxTypes] }, noCheck: true } },
  removeNodeProtocol: false,
  clean: true,
  silent: true,
});
