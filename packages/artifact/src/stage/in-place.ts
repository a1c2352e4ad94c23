import { statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import { findProgram, searchPath } from '../find-program.ts';
import { isInside } from '../paths.ts';
import { attempt } from '../snapshot/disk.ts';
import type { ArtifactContext, InPlace, Staging } from '../types.ts';
import { modulesOf, packageOf, projectOf, realPath } from './layout.ts';

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|sh|jar|dll)$/;

export async function stageInPlace(input: InPlace, context: ArtifactContext): Promise<Staging> {
  const root = realPath(resolve(context.cwd, input.cwd));
  if (!root) throw new PlugproofError('usage', `${input.cwd}: no such folder`);
  const homes = [context.env.HOME, context.env.USERPROFILE, attempt(homedir)].flatMap(
    (home) => (home && realPath(home)) || [],
  );
  const tooWide = (folder: string) =>
    dirname(folder) === folder ||
    /^\/(?:home|Users)(?:\/[^/]+)?$/.test(folder) ||
    homes.some((home) => isInside(folder, home));
  if (tooWide(root) && !input.optional) {
    throw new PlugproofError('usage', `The working folder ${root} would show the server a whole home or disk`, {
      hint: "Run plugproof from the server's own folder, or from an empty one.",
    });
  }
  const within = (dir: string) => {
    const found = projectOf(dir);
    return tooWide(found) ? dir : found;
  };
  const project = within(root);
  const wanted = [root, ...modulesOf(root, project)];
  for (const named of namedFiles(input, root, context)) {
    const real = realPath(named) ?? named;
    // The user typed the name, but a link inside the project is the target's own.
    if (isInside(project, named) && !isInside(project, real)) continue;
    const dir = dirname(real);
    const isCode = SCRIPT.test(real) || real.includes('node_modules');
    if (input.declared && !isCode) continue;
    const owner = isCode
      ? [packageOf(dir), dir].find((folder) => folder && !tooWide(folder) && folder !== realPath(tmpdir()))
      : undefined;
    wanted.push(owner ?? real, ...(isCode ? modulesOf(dir, within(dir)) : []));
    if (named !== real) wanted.push(/^.*?[/\\]node_modules(?=[/\\])/.exec(named)?.[0] ?? named);
  }
  const unique = [...new Set(wanted)].filter((path) => !tooWide(path));
  const mounts = unique.filter((path) => !unique.some((other) => other !== path && isInside(other, path)));
  const exclude = (input.exclude ?? []).map((path) => resolve(context.cwd, path));
  let digest: Promise<string> | undefined;
  const measure = async () => {
    const [{ digestFolders }, { isByProduct }] = await Promise.all([import('./digest.ts'), import('./by-product.ts')]);
    const written = new Set(exclude.map((path) => join(realPath(dirname(path)) ?? dirname(path), basename(path))));
    return digestFolders(mounts, context, {
      installedAt: project,
      skips: (path, start) => written.has(path) || isByProduct(path, start),
    });
  };
  return {
    status: 'staged',
    staged: {
      root,
      mounts,
      skippedScripts: [],
      binLink: () => undefined,
      digest: () => (digest ??= measure()),
      async close() {},
    },
  };
}

/** The files that a command names. Of programs on the PATH, only a package's bin: the sandbox brings interpreters. */
function namedFiles({ command, args = [] }: InPlace, root: string, { env }: ArtifactContext): string[] {
  if (command === undefined) return [];
  const program = /[/\\]/.test(command) ? resolve(root, command) : findProgram(command, searchPath(env));
  const real = program && realPath(program);
  const isOwnCode = real && (real.includes('node_modules') || SCRIPT.test(real));
  const paths = args.filter((arg) => !arg.includes('\0')).map((arg) => resolve(root, arg.replace(/^--[\w-]+=/, '')));
  return [...(isOwnCode ? [program] : []), ...paths].filter(
    (path) => !/^\/(?:proc|sys|dev)\//.test(path) && attempt(() => statSync(path, { throwIfNoEntry: false }))?.isFile(),
  );
}
