import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from './shell.mjs';

/** The source of each published package's main entry, by the package's folder. */
export const MAIN_ENTRIES: Record<string, string> = Object.fromEntries(
  readdirSync(join(ROOT, 'packages'))
    .sort()
    .map((name) => [name, join(ROOT, 'packages', name, 'src/index.ts')] as const)
    .filter(([name, entry]) => name !== 'testkit' && existsSync(entry)),
);

/** Has the compiler read these files, with the repository's settings. */
export function readModules(files: readonly string[]) {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT);
  const program = ts.createProgram(files, { ...options, baseUrl: ROOT });
  const checker = program.getTypeChecker();
  const moduleOf = (file: string) =>
    checker.getSymbolAtLocation(program.getSourceFile(file) as ts.SourceFile) as ts.Symbol;
  return { checker, moduleOf };
}
