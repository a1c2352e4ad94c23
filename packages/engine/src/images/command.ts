import { posix } from 'node:path';
import type { StagingFailure } from '@plugproof/artifact';
import type { ImageConfig, StagedImage } from '@plugproof/artifact/internal';
import { PlugproofError } from '@plugproof/core';
import { spell, type Word } from '@plugproof/core/internal';
import type { Workload, WorkloadCommand } from '@plugproof/policy/internal';
import type { Command, LaunchOptions } from '@plugproof/sandbox-launch';
import type { Placed } from '../install/local-paths.ts';
import { whyDenied } from './permissions.ts';

/** A word's final text, or undefined for a variable that has no value. */
type Fill = (word: Word) => string | undefined;

export const imageOf = ({ parts }: Placed): StagedImage | undefined => parts.at(-1)?.image;

/** Docker's rules: arguments replace `Cmd`, and `--entrypoint` replaces `Entrypoint` and drops `Cmd`. Nothing is expanded. */
function argumentsOf({ args, container }: WorkloadCommand, { entrypoint, cmd }: ImageConfig, fill: Fill): string[] {
  const given = args.flatMap((word) => fill(word) ?? []);
  const replaced = container?.entrypoint && fill(container.entrypoint);
  if (replaced !== undefined) return replaced === '' ? given : [replaced, ...given];
  // As with a package, `--arg` and guesses keep the program, and an option keeps the subcommand before it.
  const adds = entrypoint.length === 0 || (given[0]?.startsWith('-') && !cmd[0]?.startsWith('-'));
  return [...entrypoint, ...(given.length === 0 || (container?.isTarget && adds) ? cmd : []), ...given];
}

const workdirOf = ({ container }: WorkloadCommand, { workingDir }: ImageConfig, fill: Fill): string =>
  posix.resolve('/', (container?.workdir && fill(container.workdir)) || workingDir);

const userOf = ({ container }: WorkloadCommand, { user }: ImageConfig, fill: Fill): string =>
  (container?.user && fill(container.user)) || user;

/** The program that the image starts, or why Docker could not start it either. */
export function locateInImage(command: WorkloadCommand, { config, root }: StagedImage): Word | StagingFailure {
  const broken = (reason: string) => ({ status: 'broken', reason, detail: [] }) as const;
  const [program, ...args] = argumentsOf(command, config, spell);
  if (program === undefined) return broken('the image has no ENTRYPOINT or CMD, and its command names no program');
  const { env = {}, withheld = [] } = command.container ?? {};
  const cwd = workdirOf(command, config, spell);
  const user = userOf(command, config, spell);
  // What a mount or a variable would bring is not known here.
  if (!root || withheld.length > 0 || env.PATH || `${program}${cwd}${user}`.includes('<')) return [program];
  const folders = program.includes('/') ? [''] : (config.env.PATH ?? '').split(':');
  const file = folders.map((folder) => posix.resolve(cwd, folder, program)).find((path) => root.restrictionsOn(path));
  if (file === undefined) return broken(`the image has no program ${program}`);
  const script = args.find((arg) => !arg.startsWith('-'));
  const denied = whyDenied(root, user, file, script && /\.\w+$/.test(script) ? posix.resolve(cwd, script) : undefined);
  return denied ? broken(denied) : [program];
}

/** What is executed in the image. `--env` comes last, since it is the user's own word. */
export function commandInImage(
  { config }: StagedImage,
  command: WorkloadCommand,
  values: Workload['values'],
  fill: Fill,
): Required<Command> {
  const [program = '', ...args] = argumentsOf(command, config, fill);
  const given = Object.entries({ ...command.container?.env, ...values }).flatMap(([name, word]) => {
    const value = fill(word);
    return value === undefined ? [] : [[name, value] as const];
  });
  const env = { ...config.env, ...Object.fromEntries(given) };
  return { command: program, args, env, cwd: workdirOf(command, config, fill), setUp: '' };
}

/** How the sandbox gets the image: as its root folder, or through a container engine. */
export function imageOptions(installed: Placed, { command }: Workload, fill: Fill): Partial<LaunchOptions> {
  const image = imageOf(installed);
  if (!image || !command) return {};
  const { config, root, tag, archive } = image;
  const { withheld = [], writable = [] } = command.container ?? {};
  // A mount whose name has an extension is a file, and an empty folder would be no stand-in for that.
  const folders = [...withheld.filter((word) => !posix.extname(spell(word))), ...writable];
  const volumes = [...new Set([...config.volumes, ...folders.flatMap((word) => fill(word) ?? [])])].filter(
    posix.isAbsolute,
  );
  if (!root) return { image: tag, imageArchive: archive, throwAway: volumes };
  return {
    image: undefined,
    // The sandbox lays out the home before it asks for the command.
    env: config.env,
    root: { path: root.folder, user: userOf(command, config, fill) || undefined },
    throwAway: [...volumes, workdirOf(command, config, fill)],
  };
}

/** What the sandbox refuses of an image, such as too many volumes, is no mistake of the user's, and must not end the run. */
export const asNotChecked = (error: unknown): unknown =>
  error instanceof PlugproofError && error.code === 'usage'
    ? new PlugproofError('unavailable', error.message, { cause: error, hint: error.hint })
    : error;
