import { posix, win32 } from 'node:path';
import { SandboxError } from '../errors.ts';
import type { Machine } from '../machine/machine.ts';
import { isInsideAny, realPathOf } from '../machine/paths.ts';
import { execFault } from '../machine/script.ts';
import { quote } from '../shell.ts';
import type { StartBarrier, StartCommand } from '../start-barrier.ts';
import type { Command } from '../types.ts';

/** A mount keeps its path, but for a Windows drive: `C:\work` is `/c/work`. */
export const containerPath = (path: string): string =>
  path.replace(/^([A-Za-z]):[\\/](.*)$/s, (_, drive, rest) => `/${drive.toLowerCase()}/${rest.replaceAll('\\', '/')}`);

/** Translates each path below a Windows mount, also within a word such as `--config=C:\work/a.json`. */
export function withContainerPaths(text: string, mounts: readonly string[]): string {
  const patterns = mounts
    .filter((mount) => containerPath(mount) !== mount)
    .map((mount) => mount.replace(/[$()*+.?[\\\]^{|}]/g, (sign) => (sign === '\\' ? '[\\\\/]' : `\\${sign}`)));
  if (patterns.length === 0) return text;
  const path = new RegExp(`(?:(?<=file://)/)?\\b((?:${patterns.join('|')})(?:[\\\\/][^;"]*|(?![^;"])))`, 'gi');
  return text.replace(path, (_, found: string) => containerPath(found));
}

/** Finds the command in the image. A program of this machine that is not mounted stands for the image's of that name. */
export async function findInImage(
  command: Required<Command>,
  barrier: StartBarrier,
  machine: Machine,
  image: string,
): Promise<StartCommand> {
  const mounts = [...machine.mounts, ...machine.realMounts];
  const translate = (text: string) => withContainerPaths(text, mounts);
  const cwd = containerPath(command.cwd);
  const given = containerPath(command.command);
  const path = given.includes('/') ? posix.resolve(cwd, given) : undefined;
  const onMachine = process.platform === 'win32' ? win32.resolve(command.cwd, command.command) : path;
  const mounted = path && onMachine && isInsideAny(onMachine, mounts);

  const name = posix.basename(given).replace(/\.exe$/, '');
  const onPath = `(IFS=:; for d in $PATH; do [ -f "$d/"${quote(name)} ] && printf %s "$d/"${quote(name)} && break; done)`;
  const byName = !path || (!mounted && realPathOf(command.command)) ? onPath : ':';
  const file = await barrier.ask(
    path ? `if [ -e ${quote(path)} ]; then printf %s ${quote(path)}; else ${byName}; fi` : byName,
  );
  if (!file) throw new SandboxError('command-not-found', `${command.command} is not in the image ${image}`);

  const env = Object.fromEntries(Object.entries(command.env).map(([key, value]) => [key, translate(value)]));
  const fault = mounted && process.platform !== 'win32' ? execFault(path) : undefined;
  return { file, args: command.args.map(translate), env, cwd, fault };
}
