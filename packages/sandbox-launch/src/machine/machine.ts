import { homedir, tmpdir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { orUndefined, SandboxError } from '../errors.ts';
import { isExecutable, isInside, isInsideAny, realPathOf } from './paths.ts';

type Env = Readonly<Record<string, string | undefined>>;

export interface MountPoint {
  readonly path: string;
  readonly writable: boolean;
}

/** Whatever is written to these is run, or read, by the machine's other programs. */
const SHARED_FOLDER = /^\/((private\/)?(var\/)?tmp|opt|usr(\/local)?|(usr\/(local\/)?)?(s?bin|lib(32|64)?))$/;

/** The machine outside the boundary: the caller's programs, home, and chosen mounts. */
export class Machine {
  readonly env: Env;
  readonly path: readonly string[];
  readonly tmp: string;
  /** Absolute, as they were given. */
  readonly mounts: readonly string[];
  readonly realMounts: readonly string[];
  /** Real paths, parents first. A mount that the one around it shows in the same way already is left out. */
  readonly mountPoints: readonly MountPoint[];
  readonly homes: readonly string[];

  constructor(env: Env, mounts: readonly string[], writableMounts: readonly string[] = []) {
    this.env = env;
    this.path = (env.PATH ?? env.Path ?? '')
      .split(delimiter)
      .filter((folder) => isAbsolute(folder))
      .map((folder) => resolve(folder));
    this.homes = [env.HOME, env.USERPROFILE, orUndefined(homedir)].flatMap((home) => (home && realPathOf(home)) || []);
    this.tmp = realPathOf(env.TMPDIR || tmpdir()) ?? '/tmp';
    this.mounts = [...mounts, ...writableMounts].map((mount) => resolve(mount));
    this.realMounts = this.mounts.map((mount) => {
      const real = realPathOf(mount);
      if (!real) throw new SandboxError('invalid-option', `The mount ${mount} does not exist`);
      return real;
    });
    const points: MountPoint[] = [];
    for (const path of [...new Set(this.realMounts)].sort()) {
      const writable = this.realMounts.includes(path, mounts.length);
      if (points.findLast((outer) => isInside(path, outer.path))?.writable !== writable)
        points.push({ path, writable });
    }
    this.mountPoints = points;
  }

  /** Whether the mount that shows this real path is a writable one. */
  isWritable(path: string): boolean {
    return this.mountPoints.findLast((point) => isInside(path, point.path))?.writable ?? false;
  }

  /** Whether showing this real path would show a whole home, or the machine itself. */
  isTooWide(path: string): boolean {
    return (
      /^\/(root|(var\/)?home(\/[^/]+)?|Users(\/[^/]+)?|etc|run|var|(proc|sys|dev)(\/(?!shm\/).*)?)?$/.test(path) ||
      this.homes.some((home) => isInside(home, path))
    );
  }

  /** Whether others rely on what is in this real path. The temporary folder holds what launches are built from. */
  isShared(path: string): boolean {
    return SHARED_FOLDER.test(path) || isInside(this.tmp, path);
  }

  checkMounts(remedy = 'Put the program in a folder of its own.'): void {
    const refusal = (message: string) => new SandboxError('invalid-option', message, { remedy });
    const wide = this.realMounts.find((mount) => this.isTooWide(mount));
    if (wide) throw refusal(`${wide} is a whole home or a system folder, and is never mounted`);
    const shared = this.mountPoints.find(({ path, writable }) => writable && this.isShared(path));
    if (shared) throw refusal(`${shared.path} holds other programs' files, and is never mounted writable`);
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
