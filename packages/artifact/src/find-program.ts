import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { attempt } from '@plugproof/core/internal';
import type { ArtifactContext } from './types.ts';

export const searchPath = (env: ArtifactContext['env']): string[] =>
  (env.PATH ?? env.Path ?? '').split(delimiter).filter((folder) => isAbsolute(folder));

/** `npm run` and `npx` put the project's own commands first, and the project may be the target. */
export const trustedPath = (env: ArtifactContext['env']): string[] =>
  searchPath(env).filter((folder) => !/node_modules[/\\]\.bin[/\\]?$/.test(folder));

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  const names = process.platform === 'win32' ? [`${name}.exe`, `${name}.cmd`] : [name];
  const runs = (path: string) => {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  };
  return folders.flatMap((folder) => names.map((file) => join(folder, file))).find((path) => attempt(() => runs(path)));
}
