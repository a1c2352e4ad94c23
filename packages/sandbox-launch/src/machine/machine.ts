import { homedir, tmpdir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { orUndefined, SandboxError } from '../errors.ts';
import { isExecutable, isInside, isInsideAny, realPathOf } from './paths.ts';

type Env = Readonly<Record<string, string | undefined>>;

/** The machine outside the boundary: the caller's programs, home, and chosen mounts. */
export class Machine {
  readonly env: Env;
  readonly path: readonly string[];
  readonly tmp: string;
  /** Absolute, as they were given. */
  readonly mounts: readonly string[];
  readonly realMounts: readonly string[];
  readonly #homes: readonly string[];

  constructor(env: Env, mounts: readonly string[]) {
    this.env = env;
    this.path = (env.PATH ?? env.Path ?? '')
      .split(delimiter)
      .filter((folder) => isAbsolute(folder))
      .map((folder) => resolve(folder));
    this.#homes = [env.HOME, env.USERPROFILE, orUndefined(homedir)].flatMap((home) => (home && realPathOf(home)) || []);
    this.tmp = realPathOf(env.TMPDIR || tmpdir()) ?? '/tmp';
    this.mounts = mounts.map((mount) => resolve(mount));
    this.realMounts = this.mounts.map((mount) => {
      const real = realPathOf(mount);
      if (!real) throw new SandboxError('invalid-option', `The mount ${mount} does not exist`);
      return real;
    });
  }

  /** Whether showing this real path would show a whole home, or the machine itself. */
  isTooWide(path: string): boolean {
    return (
      /^\/(root|(var\/)?home(\/[^/]+)?|Users(\/[^/]+)?|etc|run|var|(proc|sys|dev)(\/(?!shm\/).*)?)?$/.test(path) ||
      this.#homes.some((home) => isInside(home, path))
    );
  }

  checkMounts(): void {
    const wide = this.realMounts.find((mount) => this.isTooWide(mount));
    if (!wide) return;
    throw new SandboxError('invalid-option', `${wide} is a whole home or a system folder, and is never mounted`, {
      remedy: 'Put the program in a folder of its own.',
    });
  }

  /** A program that we run outside the boundary. `npm run` puts a package's own programs on PATH: those never count. */
  tool(name: string, alsoIn: readonly string[] = []): string | undefined {
    return [...this.path, ...alsoIn]
      .map((folder) => join(folder, process.platform === 'win32' ? `${name}.exe` : name))
      .find((file) => isExecutable(file) && !this.#isSupplied(file));
  }

  #isSupplied(file: string): boolean {
    if (/^\/(usr\/(local\/)?)?s?bin\/[^/]+$/.test(file)) return false;
    return /[\\/]node_modules[\\/]/.test(file) || isInsideAny(realPathOf(file) ?? file, this.realMounts);
  }
}
