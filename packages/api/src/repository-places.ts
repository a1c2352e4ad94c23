import { existsSync, statSync } from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import type { Report } from '@plugproof/core';
import { MANIFEST_FILES } from '@plugproof/manifest-schema/internal';
import type { RenderOptions } from '@plugproof/report';

/** GitHub shows a finding only on a file, named from the repository's root. */
export function repositoryPlaces(report: Report, cwd: string): Pick<RenderOptions, 'pathPrefix' | 'anchors'> {
  const isFile = (file: string) => existsSync(resolve(cwd, file)) && statSync(resolve(cwd, file)).isFile();
  const anchors = [...new Set(report.findings.filter(({ file }) => !file).map(({ target }) => target))].flatMap(
    (path) => {
      const own = [path, ...MANIFEST_FILES.map((name) => posix.join(path, name))];
      const file = [...own, 'plugproof.config.json', 'package.json'].find(isFile);
      return file ? [[path, file] as const] : [];
    },
  );
  return { pathPrefix: relative(rootOf(cwd) ?? cwd, cwd).replaceAll(sep, '/'), anchors: new Map(anchors) };
}

/** The nearest folder with a `.git`, at or above this one. */
export function rootOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : rootOf(dirname(folder));
}
