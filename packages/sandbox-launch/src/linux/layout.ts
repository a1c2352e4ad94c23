import { existsSync } from 'node:fs';
import { HOSTNAME } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import type { Bind } from '../machine/binds.ts';
import { isInside } from '../machine/paths.ts';
import type { ResolvedProgram } from '../machine/program.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import type { Command, Scratch } from '../types.ts';

/** The whole file tree of a namespace sandbox. Both backends build exactly this. */
export interface SandboxLayout {
  /** Capped and in memory. Parents first. */
  readonly writable: readonly string[];
  /** Those of them that start with a copy of something. */
  readonly seeded: readonly string[];
  /** Parents first. */
  readonly binds: readonly Bind[];
  readonly links: ReadonlyMap<string, string>;
  readonly files: ReadonlyMap<string, string>;
  /** Whether any process inside may listen on a port below 1024, as in a container. */
  readonly opensLowPorts: boolean;
  /** The numbers that the command sees as its own. */
  readonly user: { readonly uid: number; readonly gid: number };
  /** The words that start one of the machine's programs inside. */
  program(name: string): string[];
}

/** What a layout takes from the launch that it is for. */
export interface Contents {
  /** Lines for /etc/hosts. */
  readonly hosts: string;
  readonly temp: TempFolder;
  readonly asOtherUser: boolean;
  readonly overlays: boolean;
}

/** A command, and the tree that it will run in: the machine's or an image's. */
export interface SandboxPlan {
  readonly scratch: Scratch;
  readonly command: Required<Command>;
  readonly program: ResolvedProgram;
  layOut(contents: Contents): SandboxLayout;
}

/** Holds what only the set-up needs. */
export const OWN_FOLDER = '/.sandbox';

/** A setting that each network namespace has for itself. */
export const FIRST_OPEN_PORT = '/proc/sys/net/ipv4/ip_unprivileged_port_start';
export const canOpenLowPorts = (): boolean => existsSync(FIRST_OPEN_PORT);

export const DEVICES = ['/dev/null', '/dev/zero', '/dev/random', '/dev/urandom'];

export const STREAM_LINKS: readonly (readonly [string, string])[] = [
  ...['stdin', 'stdout', 'stderr'].map((name, fd) => [`/dev/${name}`, `/proc/self/fd/${fd}`] as const),
  ['/dev/fd', '/proc/self/fd'],
];

export const writableFolders = (scratch: readonly string[]): string[] => [...new Set([...scratch, '/dev/shm'])].sort();

/** Puts a folder of the machine in place of the capped home. */
export function withKeptHome(layout: SandboxLayout, home: Bind): SandboxLayout {
  const within = [...layout.binds.map(({ target }) => target), ...layout.files.keys(), ...layout.links.keys()].find(
    (path) => isInside(path, home.target),
  );
  if (within) throw new SandboxError('invalid-option', `${within} cannot be shown inside a home that is kept`);
  return {
    ...layout,
    writable: layout.writable.filter((folder) => folder !== home.target),
    binds: [...layout.binds, { ...home, writable: true }],
  };
}

export const networkFiles = (hosts: string): [string, string][] => [
  ['/etc/hosts', `127.0.0.1 localhost ${HOSTNAME}\n::1 ip6-localhost\n${hosts}`],
  ['/etc/resolv.conf', 'nameserver 127.0.0.1\noptions attempts:1\n'],
];
