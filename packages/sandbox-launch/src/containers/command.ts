import { posix, win32 } from 'node:path';
import { SandboxError } from '../errors.ts';
import type { Gate, Start } from '../gate.ts';
import type { Host } from '../host/host.ts';
import { isInsideAny, realPathOf } from '../host/paths.ts';
import { execFault } from '../host/script.ts';
import { quote } from '../shell.ts';
import type { Command } from '../types.ts';

/** A mount keeps its path, but for a Windows drive: `C:\work` is `/c/work`. */
export const containerPath = (path: string): string =>
  path.replace(/^([A-Za-z]):[\\/](.*)$/s, (_, drive, rest) => `/${drive.toLowerCase()}/${rest.replaceAll('\\', '/')}`);

/** Finds the command in the image. A program of this machine that is not mounted stands for the image's of that name. */
export async function findInImage(command: Required<Command>, gate: Gate, host: Host, image: string): Promise<Start> {
  const isMounted = (path: string) => isInsideAny(path, [...host.mounts, ...host.realMounts]);
  const translate = (text: string) => (isMounted(text) ? containerPath(text) : text);
  const cwd = containerPath(command.cwd);
  const given = containerPath(command.command);
  const path = given.includes('/') ? posix.resolve(cwd, given) : undefined;
  const onHost = process.platform === 'win32' ? win32.resolve(command.cwd, command.command) : path;
  const mounted = path && onHost && isMounted(onHost);

  const name = posix.basename(given).replace(/\.exe$/, '');
  const onPath = `(IFS=:; for d in $PATH; do [ -f "$d/"${quote(name)} ] && printf %s "$d/"${quote(name)} && break; done)`;
  const byName = !path || (!mounted && realPathOf(command.command)) ? onPath : ':';
  const file = await gate.ask(
    path ? `if [ -e ${quote(path)} ]; then printf %s ${quote(path)}; else ${byName}; fi` : byName,
  );
  if (!file) throw new SandboxError('command-not-found', `${command.command} is not in the image ${image}`);

  const env = Object.fromEntries(Object.entries(command.env).map(([key, value]) => [key, translate(value)]));
  const fault = mounted && process.platform !== 'win32' ? execFault(path) : undefined;
  return { file, args: command.args.map(translate), env, cwd, fault };
}
