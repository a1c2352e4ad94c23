import type { Word } from '@plugproof/core/internal';
import type { Workload } from '@plugproof/policy/internal';
import type { Command, Scratch } from '@plugproof/sandbox-launch';
import { commandInImage, imageOf } from '../images/command.ts';
import { mountedRoot, type Placed } from '../install/local-paths.ts';
import { fillWord, type VariableResolver } from './words.ts';

/** A workload's command, with one launch's folders and the values of its variables put in. */
export function commandIn(
  { work, home, tmp }: Scratch,
  { command, launch, values }: Workload,
  installed: Placed,
  variables: VariableResolver,
): Required<Command> {
  // The data folder must exist before the process starts, and the scratch folders do.
  const folders = { package: mountedRoot(installed.parts[0]) ?? work, project: work, home, data: tmp };
  const fill = (word: Word = []) => fillWord(word, variables, folders);
  const image = imageOf(installed);
  if (image && command) return commandInImage(image, command, values, fill);
  const env = Object.entries({ ...(launch.kind === 'remote' ? {} : launch.env), ...values }).flatMap(([name, word]) => {
    const value = fill(word);
    return value === undefined ? [] : [[name, value] as const];
  });
  return {
    command: fill(installed.program) ?? '',
    args: command?.args.flatMap((word) => fill(word) ?? []) ?? [],
    env: Object.fromEntries(env),
    cwd: fill(command?.cwd) ?? work,
    setUp: '',
  };
}

/** The paths that `--mount` shows, for reading or for writing. */
export const sharedBy = ({ sharedPaths = [] }: Workload, writable: boolean): string[] =>
  sharedPaths.filter((each) => each.writable === writable).map(({ path }) => path);
