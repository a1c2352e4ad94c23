import { chmodSync, closeSync, mkdirSync, openSync } from 'node:fs';
import { basename, dirname, posix } from 'node:path';
import { bridgeTo } from '../containers/bridge.ts';
import { cgroupSampler } from '../containers/cgroup.ts';
import { containerPath } from '../containers/command.ts';
import { startDirectly } from '../containers/direct.ts';
import { ContainerEngine, type EngineName } from '../containers/engine.ts';
import { startHeld } from '../containers/held.ts';
import { startRelay } from '../containers/relay.ts';
import type { ContainerSpec } from '../containers/run-arguments.ts';
import { localPid } from '../containers/verify.ts';
import { DEFAULT_IMAGE, HOSTNAME, privateScratch, SANDBOX_ID } from '../defaults.ts';
import { SandboxNetwork } from '../egress/network.ts';
import { networkFiles } from '../linux/layout.ts';
import { type Bind, bindsFor } from '../machine/binds.ts';
import { openHome, withHomeApart } from '../machine/kept-home.ts';
import { isInside, isInsideAny, outermost, statOf } from '../machine/paths.ts';
import { diskScratch, sampleDiskScratch, scratchFolders } from '../machine/scratch.ts';
import { socketCovers } from '../machine/sockets.ts';
import { TempFolder } from '../machine/temp-folder.ts';
import { listenersOf } from '../observe/listeners.ts';
import type { ScratchFolder } from '../observe/walk.ts';
import { commandFor } from '../request.ts';
import type { Scratch } from '../types.ts';
import { type Backend, type Boundary, type LaunchAttempt, networkOf } from './backend.ts';

/** Each mount at its real path, and again at the path that was given if that is a link from elsewhere. */
function mountBinds({ machine }: LaunchAttempt, temp: TempFolder, asOtherUser: boolean): Bind[] {
  const real = machine.mountPoints.map(({ path }) => path);
  const own = bindsFor(real, machine, temp, asOtherUser);
  const binds = [...own, ...socketCovers(own, machine, temp)];
  const aliases = outermost(machine.mounts.filter((path) => !isInsideAny(path, real))).flatMap((alias) => {
    const path = machine.realMounts[machine.mounts.indexOf(alias)] ?? alias;
    const below = binds.filter(({ target }) => isInside(target, path));
    const whole =
      below[0]?.target === path
        ? below
        : [{ source: path, target: path, writable: machine.isWritable(path) }, ...below];
    return whole.map((bind) => ({ ...bind, target: alias + bind.target.slice(path.length) }));
  });
  return [...binds, ...aliases].map((bind) => ({ ...bind, target: containerPath(bind.target) }));
}

/** Creates the mount points within scratch. The engine would create them as root, and we could not remove them. */
function makeMountPoints(binds: readonly Bind[], folders: readonly ScratchFolder[]): void {
  for (const { source, target } of binds) {
    const folder = folders.find(({ inside }) => isInside(target, inside));
    if (!folder) continue;
    const point = folder.outside + target.slice(folder.inside.length);
    const isFolder = statOf(source)?.isDirectory();
    mkdirSync(isFolder ? point : dirname(point), { recursive: true });
    if (!isFolder) closeSync(openSync(point, 'a'));
  }
}

/** Empty scratch in place of a loaded image's volumes. Docker would make volumes of its own, which nothing caps. */
function imageVolumes(scratch: Scratch, temp: TempFolder, { options, machine }: LaunchAttempt): ScratchFolder[] {
  const taken = [...Object.values(scratch), ...machine.mounts, '/proc', '/sys', '/dev'];
  const paths = (options.imageArchive ? (options.throwAway ?? []) : []).map((path) => posix.resolve('/', path));
  return [...new Set(paths)]
    .filter((path) => path !== '/' && !isInsideAny(path, taken))
    .map((inside, index) => ({ inside, outside: temp.folder(`volume-${index}`) }));
}

/** Leads the allowed names to the relay's listeners, and the others to its DNS port. */
const nameFiles = ({ book }: SandboxNetwork, temp: TempFolder): Bind[] =>
  networkFiles(book.hostsFile()).map(([target, text]) => ({ source: temp.file(basename(target), text), target }));

async function inContainer(engineName: EngineName, attempt: LaunchAttempt): Promise<Boundary> {
  const { machine, cleanup, recorder, limitLog, limits, options, home } = attempt;
  const engine = new ContainerEngine(engineName, machine);
  machine.checkMounts();
  const usual = privateScratch(machine.realMounts);
  const scratch = home
    ? withHomeApart(usual, [...machine.mounts, ...machine.realMounts, ...(options.throwAway ?? [])])
    : usual;
  const command = commandFor(attempt, scratch);
  const temp = new TempFolder(machine.tmp, cleanup, machine.env);
  const swept = engine.sweep();
  cleanup.add(() => swept);

  // Anyone but root runs it as themselves, so that they can remove what it writes.
  const owner = process.geteuid?.() === 0 ? SANDBOX_ID : undefined;
  const user = `${process.geteuid?.() || SANDBOX_ID}:${process.getegid?.() || SANDBOX_ID}`;
  const folders = [
    ...scratchFolders(scratch, diskScratch(temp, attempt), attempt),
    ...imageVolumes(scratch, temp, attempt),
  ] as const;
  const writable = folders.map(({ inside, outside }) => ({ source: outside, target: inside }));
  // Without an account, a program that asks for its own user name fails.
  const passwd = temp.file('passwd', `root:x:0:0::/root:/bin/sh\n${HOSTNAME}:x:${user}::${scratch.home}:/bin/sh\n`);
  const binds = [...mountBinds(attempt, temp, owner !== undefined), { source: passwd, target: '/etc/passwd' }];
  // A rootless Docker maps our user id to another, so these are open to all. Only we can enter their parent.
  for (const { outside, kept } of folders) {
    if (kept) openHome(outside, owner, 0o777);
    else chmodSync(outside, 0o777);
  }
  makeMountPoints(binds, folders);
  const image = options.image ?? DEFAULT_IMAGE;
  const name = basename(temp.path);
  const alone: ContainerSpec = {
    engine: engineName,
    name,
    image,
    user,
    limits,
    writable,
    binds,
    keepsHome: home !== undefined,
  };
  const network = new SandboxNetwork(command, attempt);
  const relay = await startRelay({ engine, spec: alone, temp }, network, attempt);
  const spec = relay ? { ...alone, relay, binds: [...binds, ...nameFiles(network, temp)] } : alone;
  network.servesDns = relay !== undefined;
  if (relay && attempt.observe) recorder.channels.network = 'partial';

  const watchScratch = () => attempt.observe && recorder.watchScratch(folders, binds, owner);
  const container = { engine, spec, temp, scratch, command, watchScratch };
  const start = options.imageArchive ? startDirectly : startHeld;
  const { barrier, inspection, checks, limits: applied, open } = await start(container, attempt);
  const pid = inspection && localPid(inspection);
  if (pid && attempt.observe)
    recorder.watchPorts(() => listenersOf(pid, network.servesDns).filter((each) => !network.isOurs(each)));
  const signal = (kind: string) => engine.run(['kill', '--signal', kind, name]);
  // A server that has lost its hosts for good is better started again.
  if (attempt.allowed.length > 0)
    relay?.lost.then(() => {
      barrier.addStderr(Buffer.from('The sandbox was ended, because its relay for allowed hosts has stopped.\n'));
      return signal('SIGKILL');
    });
  const sampleCgroup = pid ? cgroupSampler(pid, limitLog) : () => {};
  const sample = () => {
    sampleCgroup();
    sampleDiskScratch(folders, attempt);
  };

  return {
    barrier,
    scratch,
    receipt: { backend: engineName, verified: true, checks, ...networkOf(attempt), limits: applied, image },
    pid,
    hasInit: true,
    open,
    signal,
    sample,
    connect: (port) => bridgeTo(port, engine, temp.path, attempt),
    async settle() {
      sample();
      const [after] = barrier.child.exitCode === 0 ? [] : await engine.inspect(name);
      if (after?.State?.OOMKilled) limitLog.reached('memory');
      return [];
    },
  };
}

export const docker: Backend = (attempt) => inContainer('docker', attempt);
export const podman: Backend = (attempt) => inContainer('podman', attempt);
