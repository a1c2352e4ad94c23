import { statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, usage } from '@plugproof/core/internal';
import { findProgram, searchPath } from '../find-program.ts';
import { isInside, realPath } from '../paths.ts';
import type { ArtifactContext, InPlace, Staging } from '../types.ts';
import { isByProduct } from './by-product.ts';
import { digestFolders } from './digest.ts';
import { modulesOf, packageOf, projectOf } from './layout.ts';

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|sh|jar|dll)$/;

/** The working folder of code that runs where it is, and all that it must be shown. */
export interface InPlaceMounts {
  readonly root: string;
  readonly mounts: readonly string[];
}

/** Works out what must be mounted for code to run where it is. Throws `usage` for `/` or a home folder. */
export const stageInPlace = async (input: InPlace, context: ArtifactContext): Promise<Staging> =>
  stageMounts(mountsInPlace(input, context), input.exclude ?? [], context);

export function mountsInPlace(input: InPlace, context: ArtifactContext): InPlaceMounts {
  const root = realPath(resolve(context.cwd, input.cwd));
  if (!root) throw usage(`${input.cwd}: no such folder`);
  if (isTooWide(root, context) && !input.optional) {
    throw usage(
      `The working folder ${root} would show the server a whole home or disk`,
      "Run plugproof from the server's own folder, or from an empty one.",
    );
  }
  const project = projectWithin(root, context);
  const wanted = [root, ...modulesOf(root, project)];
  for (const named of namedFiles(input, root, context)) {
    const real = realPath(named) ?? named;
    // The user typed the name, but a link inside the project is the target's own.
    if (isInside(project, named) && !isInside(project, real)) continue;
    const dir = dirname(real);
    const isCode = SCRIPT.test(real) || real.includes('node_modules');
    if (input.declared && !isCode) continue;
    const owner = isCode
      ? [packageOf(dir), dir].find((folder) => folder && !isTooWide(folder, context) && folder !== realPath(tmpdir()))
      : undefined;
    wanted.push(owner ?? real, ...(isCode ? modulesOf(dir, projectWithin(dir, context)) : []));
    if (named !== real) wanted.push(/^.*?[/\\]node_modules(?=[/\\])/.exec(named)?.[0] ?? named);
  }
  const unique = [...new Set(wanted)].filter((path) => !isTooWide(path, context));
  const mounts = unique.filter((path) => !unique.some((other) => other !== path && isInside(other, path)));
  return { root, mounts };
}

/** `written` is the files that this run writes, which the digest leaves out. */
export function stageMounts(
  { root, mounts }: InPlaceMounts,
  written: readonly string[],
  context: ArtifactContext,
): Staging {
  let digest: Promise<string> | undefined;
  const measure = () => {
    const paths = written.map((path) => resolve(context.cwd, path));
    const excluded = new Set(paths.map((path) => join(realPath(dirname(path)) ?? dirname(path), basename(path))));
    return digestFolders(mounts, context, {
      installedAt: projectWithin(root, context),
      skips: (path, start) => excluded.has(path) || isByProduct(path, start),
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

/** A whole disk or home is never mounted. */
function isTooWide(folder: string, { env }: ArtifactContext): boolean {
  const homes = [env.HOME, env.USERPROFILE, attempt(homedir)].flatMap((home) => (home && realPath(home)) || []);
  return (
    dirname(folder) === folder ||
    /^\/(?:home|Users)(?:\/[^/]+)?$/.test(folder) ||
    homes.some((home) => isInside(folder, home))
  );
}

/** The workspace or repository around a folder, unless that is a whole home. */
export function projectWithin(folder: string, context: ArtifactContext): string {
  const project = projectOf(folder);
  return isTooWide(project, context) ? folder : project;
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
