import { hostname } from 'node:os';
import { join } from 'node:path';
import { orUndefined, SandboxError } from '../errors.ts';
import type { Machine } from '../machine/machine.ts';
import { linkOf } from '../machine/paths.ts';
import { removeFolder, TEMP_PREFIX, type TempFolder } from '../machine/temp-folder.ts';

export type EngineName = 'docker' | 'podman';

export const isEngine = (backend: string): backend is EngineName => backend === 'docker' || backend === 'podman';

/** Labels for the machine and process namespace of a container's launcher, and for its process id there. */
const [PLACE, OWNER] = ['plugproof.place', 'plugproof.owner'];
const TIMEOUT_MS = 60_000;

const place = () => `${hostname()}-${linkOf('/proc/self/ns/pid')?.replace(/\D/g, '') ?? 0}`;

export const ownerLabels = (): string[] => ['--label', `${PLACE}=${place()}`, '--label', `${OWNER}=${process.pid}`];

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** The part of `inspect` that Docker and Podman share. */
export interface ContainerInspection {
  readonly Id: string;
  readonly Name: string;
  readonly State?: { readonly Status?: string; readonly Pid?: number; readonly OOMKilled?: boolean };
  readonly Config?: { readonly User?: string; readonly Labels?: Readonly<Record<string, string>> };
  readonly HostConfig?: Readonly<Record<string, unknown>>;
  readonly Mounts?: readonly { readonly Destination: string; readonly RW: boolean }[];
  /** Podman's alone. */
  readonly BoundingCaps?: readonly string[] | null;
}

/** A container engine's command-line client. */
export class ContainerEngine {
  readonly name: EngineName;
  readonly program: string;
  readonly #machine: Machine;

  constructor(name: EngineName, machine: Machine) {
    const program = machine.tool(name);
    if (!program) throw new SandboxError('unavailable', `${name} is not installed`);
    this.name = name;
    this.program = program;
    this.#machine = machine;
  }

  /** `janitor` ends a client that may run for long, should we be killed. */
  async run(
    args: readonly string[],
    limits: { timeout?: number; cancelSignal?: AbortSignal } = { timeout: TIMEOUT_MS },
    janitor?: TempFolder,
  ) {
    const { execa } = await import('execa');
    const client = execa(this.program, args, {
      env: this.#machine.env,
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
      ...limits,
    });
    if (client.pid) janitor?.ifKilled(`kill -9 ${client.pid}`, client);
    return client;
  }

  async inspect(...containers: string[]): Promise<ContainerInspection[]> {
    const { stdout } = await this.run(['container', 'inspect', ...containers]);
    return orUndefined(() => JSON.parse(stdout)) ?? [];
  }

  /** Podman would give a running container ten seconds to stop. */
  removal(container: string): string[] {
    return ['rm', '--force', '--volumes', ...(this.name === 'podman' ? ['--time', '0'] : []), container];
  }

  async remove(container: string): Promise<void> {
    const { failed, stderr } = await this.run(this.removal(container));
    if (failed && !/no such container/i.test(stderr)) throw new Error(`the container ${container} (${stderr.trim()})`);
  }

  /** Removes what launchers on this machine left when they were killed. */
  async sweep(): Promise<void> {
    const { stdout } = await this.run(['ps', '--all', '--quiet', '--filter', `label=${PLACE}=${place()}`]);
    const ids = stdout?.match(/^[\da-f]+$/gm);
    // Podman keeps a relay until the container that shares its network is gone, and that one's name is shorter.
    const found = (ids ? await this.inspect(...ids) : []).sort((a, b) => a.Name.length - b.Name.length);
    for (const { Name, Config } of found) {
      const name = Name.replace(/^\//, '');
      if (!new RegExp(`^${TEMP_PREFIX}[\\w-]+$`).test(name) || isRunning(Number(Config?.Labels?.[OWNER]))) continue;
      await this.run(this.removal(name));
      orUndefined(() => removeFolder(join(this.#machine.tmp, name)));
    }
  }
}
