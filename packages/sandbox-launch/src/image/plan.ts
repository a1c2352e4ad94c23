import { posix } from 'node:path';
import type { LaunchAttempt } from '../backends/backend.ts';
import { privateScratch } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import {
  type Contents,
  canOpenLowPorts,
  networkFiles,
  OWN_FOLDER,
  type SandboxLayout,
  type SandboxPlan,
  STREAM_LINKS,
  writableFolders,
} from '../linux/layout.ts';
import { splitTree } from '../linux/split-tree.ts';
import { seed, seedFolder } from '../linux/throw-away.ts';
import { bindsFor } from '../machine/binds.ts';
import { withHomeApart } from '../machine/kept-home.ts';
import type { Machine } from '../machine/machine.ts';
import { isExecutable, isInsideAny, outermost, realPathOf, statOf } from '../machine/paths.ts';
import type { ResolvedProgram } from '../machine/program.ts';
import { execFault, shebangOf } from '../machine/script.ts';
import { socketCovers, withOverlays } from '../machine/sockets.ts';
import { START_UP_FILES } from '../observe/decoy-files.ts';
import { plantedPaths } from '../observe/decoys.ts';
import { RESOLVER_SOCKET } from '../observe/resolver.ts';
import { commandFor } from '../request.ts';
import type { Command, ImageRoot } from '../types.ts';
import { accountOf } from './account.ts';
import { ownPrograms } from './own-programs.ts';
import { ImageTree } from './tree.ts';

const DOCKER_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const NEVER_THE_IMAGES = ['/proc', '/dev', '/sys', OWN_FOLDER];
/** Every loader reads this file, the machine's too. */
const PRELOAD = '/etc/ld.so.preload';
/** The image's could name a library of its own, which our programs would load to look up a user. */
const NAME_SERVICES = ['/etc/nsswitch.conf', 'passwd: files\ngroup: files\nhosts: files dns\n'] as const;
const PROGRAMS = ['sh', 'env', 'mkdir', 'cp', 'chmod', 'taskset'];

function findInTree({ command, cwd, env }: Required<Command>, tree: ImageTree, machine: Machine): ResolvedProgram {
  const path = env.PATH ?? DOCKER_PATH;
  const onMachine = (file: string) => (isInsideAny(file, machine.mounts) ? realPathOf(file) : tree.find(file));
  const isPath = command.includes('/');
  const file = (isPath ? [''] : path.split(':'))
    .map((folder) => posix.resolve(cwd, folder, command))
    .find((each) => (isPath ? onMachine(each) : isExecutable(onMachine(each) ?? '')));
  const found = file && onMachine(file);
  if (!found)
    throw new SandboxError('command-not-found', `${command} is not ${isPath ? 'in the image' : "on the image's PATH"}`);
  const relaunches = shebangOf(found)?.lookUp !== undefined;
  return { file, path, needs: [], fault: execFault(found), relaunches, interpreter: undefined };
}

/** A sandbox whose tree is an image's. `builderPrograms` are those that the builder runs once that is the root. */
export async function planImage(
  root: ImageRoot,
  builderPrograms: readonly string[],
  attempt: LaunchAttempt,
): Promise<SandboxPlan> {
  const { machine, options, limits } = attempt;
  const tree = new ImageTree(root.path);
  const { home: ownHome, ...user } = accountOf(root.user ?? '', tree);
  const asScratch = (path: string | undefined) => {
    const real = path?.startsWith('/') ? tree.resolve(path) : undefined;
    return real && !['/', '/etc'].includes(real) && !isInsideAny(real, [...NEVER_THE_IMAGES, ...machine.mounts])
      ? real
      : undefined;
  };
  const usual = privateScratch(machine.realMounts);
  const home = asScratch(options.env?.HOME ?? ownHome);
  const capped = { ...usual, ...(home && !Object.values(usual).includes(home) && { home }) };
  const volumes = (options.throwAway ?? []).flatMap((path) => asScratch(path) ?? []);
  // The image's own home may hold its program. So that stays as it is, and a home that is kept gets another place.
  const taken = [...machine.mounts, ...machine.realMounts, ...volumes, ...(home ? [home] : [])];
  const scratch = attempt.home ? withHomeApart(usual, taken) : capped;
  const command = commandFor(attempt, scratch);
  if (command.setUp) throw new SandboxError('invalid-option', "setUp would run the image's programs unobserved");
  const program = findInTree(command, tree, machine);
  const own = await ownPrograms([...PROGRAMS, ...builderPrograms]);
  const seeded = [...new Set([...Object.values(capped), ...volumes])].filter(
    (folder) => !attempt.home || folder !== scratch.home,
  );

  const layOut = ({ hosts, temp, asOtherUser, overlays }: Contents): SandboxLayout => {
    const files = new Map([...networkFiles(hosts), NAME_SERVICES, ...Object.entries(options.intercept?.files ?? {})]);
    const mounted = machine.mountPoints.map(({ path }) => path);
    const plain = bindsFor(mounted, machine, temp, asOtherUser);
    const mounts = overlays ? withOverlays(plain, machine) : plain;
    const aliases = outermost(machine.mounts.filter((path) => !isInsideAny(path, mounted)));
    const planted = attempt.home
      ? [scratch.home, ...plantedPaths({ ...scratch, home: undefined })]
      : plantedPaths(scratch);
    const ours = [...files.keys(), ...mounted, ...aliases, ...planted, RESOLVER_SOCKET];
    const replaced = [...NEVER_THE_IMAGES, PRELOAD, ...ours];
    const image = splitTree('/', { replaced, scratch: seeded, folderAt: (path) => tree.find(path) });
    // These are planted from outside, so they must be plain files. They then get the image's text.
    const startUp = (attempt.home ? [] : START_UP_FILES).flatMap((name) => {
      const source = tree.find(`${scratch.home}/${name}`);
      return source && statOf(source)?.isFile()
        ? { source, target: `${seedFolder(scratch.home, seeded)}/${name}` }
        : [];
    });
    const shown = [...seed(seeded, image.binds, limits.scratchBytes), ...startUp, ...own.binds];
    return {
      writable: writableFolders(seeded),
      seeded,
      binds: [...shown, ...mounts, ...socketCovers(mounts, machine, temp)],
      links: new Map([
        ...image.links,
        ...STREAM_LINKS,
        ...aliases.map((path) => [path, realPathOf(path) ?? path] as const),
      ]),
      files,
      opensLowPorts: canOpenLowPorts(),
      user,
      program: own.program,
    };
  };
  return { scratch, command, program, layOut };
}
