// A file may have come with the target, so what it would have the sandbox show from outside the target is a grant.
import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, parse, relative, resolve } from 'node:path';
import { findWorkspace, mountsInPlace, projectWithin } from '@plugproof/artifact/internal';
import type { Variable } from '@plugproof/core';
import { spell } from '@plugproof/core/internal';
import type { Install, WorkloadCommand } from '@plugproof/policy/internal';
import { isWithin, realPath } from '../paths.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import { fillWord, variableResolver } from '../run/words.ts';
import type { Planning } from '../workloads/kind.ts';

/** A path as the user would name it from the working folder. */
export function shownPath(path: string, { context }: Planning): string {
  const near = relative(context.cwd, path);
  return near.startsWith('..') || isAbsolute(near) ? path : near || '.';
}

/** Every sandbox shows the system, and the packages that were installed with Node. */
const isAlwaysShown = (path: string): boolean =>
  /^\/(?:usr|bin|sbin|lib\w*)\//.test(path) || isWithin(join(realPath(process.execPath), '../../lib'), path);

/** Of the mounts that a file `asked` for, those that are no part of what the user named. */
export function mountsOutside(
  asked: readonly string[],
  { root, mounts }: { readonly root: string; readonly mounts: readonly string[] },
  found: ResolvedTarget,
  { launch, context }: Planning,
): string[] {
  const named = found.kind === 'package' && found.source.kind === 'folder' ? found.source.root : root;
  // A file in the home folder, such as a client's configuration, does not make the whole home its target.
  const isShown = mounts.some((mount) => isWithin(mount, root));
  const own = isShown ? [named, ...(launch.inPlace ? [projectWithin(root, context)] : [])] : [];
  // Node looks in these whatever any file says.
  const isModulesAbove = (mount: string) => basename(mount) === 'node_modules' && isWithin(dirname(mount), root);
  // So it does in the other members of the user's workspace that the target depends on.
  const isLinkedMember = (mount: string) =>
    findWorkspace(root) !== undefined &&
    existsSync(join(mount, 'package.json')) &&
    mountsInPlace({ cwd: root, optional: true }, context).mounts.includes(mount);
  return asked.filter(
    (mount) =>
      !(
        own.some((folder) => isWithin(folder, mount)) ||
        isAlwaysShown(mount) ||
        isModulesAbove(mount) ||
        isLinkedMember(mount)
      ),
  );
}

/** Stands for the folders that exist only at launch. No real path starts with it. */
const INSIDE = resolve('/\0');

/** The sandbox itself shows the program that a command names, with what that needs to run. */
export function programOutside(
  command: WorkloadCommand | undefined,
  installs: readonly Install[],
  { variables }: { readonly variables: readonly Variable[] },
  { launch, context }: Planning,
): string[] {
  if (!command || !('word' in command.program)) return [];
  const inPlace = installs.find((install) => install.kind === 'in-place');
  const folders = { package: inPlace?.folder ?? INSIDE, project: INSIDE, home: INSIDE, data: INSIDE };
  const resolver = variableResolver({ variables, values: launch.values }, {});
  const [program = '', cwd = INSIDE] = [command.program.word, command.cwd].map((word) =>
    fillWord(word, resolver, folders),
  );
  const isName = basename(program) === program;
  const path = resolve(cwd, program);
  if (!isName && (path.startsWith(INSIDE) || inPlace?.mounts.some((mount) => isWithin(mount, path)))) return [];
  // Where a path that climbs out of a temporary folder leads is known only at launch.
  if (!isName && (program.startsWith(INSIDE) || (cwd.startsWith(INSIDE) && !isAbsolute(program))))
    return [spell(command.program.word)];
  if (!isName && !(context.env.PATH ?? '').split(delimiter).includes(dirname(path)))
    return isAlwaysShown(path) || !existsSync(path) ? [] : [path];
  // A program on PATH is the user's own choice, but the bin of a package brings the whole node_modules that it is in.
  const { mounts } = mountsInPlace({ cwd: parse(INSIDE).root, command: program, optional: true }, context);
  return mounts.filter(
    (mount) => basename(mount) === 'node_modules' && !isAlwaysShown(mount) && !inPlace?.mounts.includes(mount),
  );
}
