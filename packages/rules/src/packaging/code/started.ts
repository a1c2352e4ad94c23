import { posix } from 'node:path';
import type { HostId, Severity, Snapshot } from '@plugproof/core';
import { throwIfOutOfDescriptors } from '@plugproof/core/internal';
import { type Format, packagePath, scriptIndex, shellCommands, type Target } from '@plugproof/manifest-schema';
import { onceEach } from '../../once-each.ts';
import { binsOf } from '../npm-package.ts';

/** A shipped file that npm's link, a host or a hook starts. */
export interface StartedFile {
  readonly files: Snapshot;
  readonly path: string;
  /** With its flags. Absent when the file is started directly. */
  readonly interpreter?: readonly string[];
  readonly by: Format | 'hook';
  readonly hosts: readonly HostId[];
  readonly server?: string;
  /** The severity of a fault in this file, where that is less than an error. */
  readonly severity?: Severity;
  /** Something outside the file may change where its imports are found. */
  readonly redirected?: boolean;
}

const ROOT_VARIABLE = /^\$\{?(?:(?:\w+_)?PLUGIN_ROOT|extensionPath)\}?(?=\/)/;

export const startedFiles = onceEach((target: Target): StartedFile[] => [
  ...bins(target),
  ...servers(target),
  ...hooks(target),
]);

function bins(target: Target): StartedFile[] {
  const files = target.packed;
  return binsOf(target).flatMap(({ path, severity }) =>
    files?.entry(path) ? [{ files, path, by: 'npm' as const, severity, hosts: [] }] : [],
  );
}

function* servers({ servers, files, file }: Target): Iterable<StartedFile> {
  for (const { launch, format, hosts, name } of file === undefined ? servers : []) {
    if (launch?.kind !== 'stdio') continue;
    const cwd = packagePath(launch.cwd);
    const locate = (word: string) =>
      packagePath(word) ?? (cwd === undefined || /^[/<]/.test(word) ? undefined : posix.join(cwd, word));
    const script = scriptOf(files, [launch.command, ...launch.args], locate);
    const redirected = 'NODE_PATH' in launch.env || 'NODE_OPTIONS' in launch.env;
    if (script) yield { ...script, by: format, hosts, server: name, redirected };
  }
}

function* hooks({ hooks, files }: Target): Iterable<StartedFile> {
  const locate = (word: string) => (ROOT_VARIABLE.test(word) ? word.replace(ROOT_VARIABLE, '.') : undefined);
  for (const { command, hosts } of hooks) {
    const line = command?.value ?? '';
    for (const words of shellCommands(line)) {
      const texts = words.map(({ text }) => text);
      const script = scriptOf(files, texts, locate);
      if (script) yield { ...script, by: 'hook', hosts, redirected: /NODE_PATH|NODE_OPTIONS/.test(line) };
    }
  }
}

function scriptOf(
  files: Snapshot,
  [program = '', ...args]: readonly string[],
  locate: (word: string) => string | undefined,
) {
  const shipped = (word: string | undefined) => {
    const located = word === undefined ? undefined : locate(word);
    const path = located && files.resolve(located);
    return path && files.entry(path) ? path : undefined;
  };
  const direct = program.includes('/') && shipped(program);
  if (direct) return { files, path: direct };
  const index = scriptIndex(program, args);
  const path = shipped(args[index ?? -1]);
  return path ? { files, path, interpreter: [program, ...args.slice(0, index)] } : undefined;
}

/** One character a byte, with the carriage return that ends it, if any. Undefined when it cannot be read. */
export function firstLine(files: Snapshot, path: string): string | undefined {
  try {
    const start = files.read(path, { reuse: new Uint8Array(256), start: 0 }).subarray(0, 256);
    return String.fromCharCode(...start).split('\n')[0];
  } catch (error) {
    throwIfOutOfDescriptors(error);
    // The security scan reports a file that cannot be read.
    return undefined;
  }
}

/** The interpreter and its flags, from the command or else from the `#!` line. */
export function interpreterOf({ files, path, interpreter }: StartedFile): string[] {
  const shebang = () => /^#!(.*)/.exec(firstLine(files, path) ?? '')?.[1] ?? '';
  const words = interpreter ?? shebang().trim().split(/\s+/);
  const [program = '', ...flags] = words.filter((word) => !/(?:^|\/)env$|^-S$/.test(word));
  return [posix.basename(program), ...flags];
}

export const isShellScript = (started: StartedFile): boolean =>
  /^(?:(?:ba|z|da)?sh|source|\.)$/.test(interpreterOf(started)[0] ?? '');
