// A file may have come with the target, so what it would have the sandbox show from outside the target is a grant.
import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, resolve } from 'node:path';
import { projectWithin } from '@plugproof/artifact/internal';
import type { Variable } from '@plugproof/core';
import { spell } from '@plugproof/core/internal';
import type { CommandLine, Install } from '@plugproof/policy/internal';
import { pathWithin } from '../paths.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import { fillWord, variableResolver } from '../run/words.ts';
import type { Planning } from '../workloads/kind.ts';

const isWithin = (folder: string, path: string): boolean => pathWithin(folder, path) !== undefined;

/** The mounts of code that runs in place which are no part of what the user named. */
export function mountsOutside(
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
  return mounts.filter((mount) => !own.some((folder) => isWithin(folder, mount)) && !isModulesAbove(mount));
}

/** Every sandbox shows these. */
const SYSTEM = /^\/(?:usr|bin|sbin|lib\w*)\//;

/** Stands for the folders that exist only at launch. No real path starts with it. */
const INSIDE = resolve('/\0');

/** A program that a command names by its path is shown to the sandbox, with what it needs to run. */
export function programOutside(
  command: CommandLine | undefined,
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
  if (basename(program) === program) return [];
  const path = resolve(cwd, program);
  if (path.startsWith(INSIDE) || inPlace?.mounts.some((mount) => isWithin(mount, path))) return [];
  // Where a path that climbs out of a temporary folder leads is known only at launch.
  if (program.startsWith(INSIDE) || (cwd.startsWith(INSIDE) && !isAbsolute(program)))
    return [spell(command.program.word)];
  const onPath = (context.env.PATH ?? '').split(delimiter).includes(dirname(path));
  return onPath || SYSTEM.test(path) || !existsSync(path) ? [] : [path];
}
