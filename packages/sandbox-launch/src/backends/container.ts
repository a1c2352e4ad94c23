import { chmodSync, closeSync, mkdirSync, openSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { bridgeTo } from '../containers/bridge.ts';
import { cgroupSampler } from '../containers/cgroup.ts';
import { containerPath, findInImage } from '../containers/command.ts';
import { Engine, type EngineName } from '../containers/engine.ts';
import { type ContainerSpec, PROXY_VARIABLES } from '../containers/run-arguments.ts';
import { startContainer } from '../containers/start.ts';
import { containerLimits, localPid, readInside, verifyContainer } from '../containers/verify.ts';
import { DEFAULT_IMAGE, HOSTNAME, privateScratch, SANDBOX_ID } from '../defaults.ts';
import { type Bind, openToSandboxUser, socketCovers } from '../host/binds.ts';
import { isInside, isInsideAny, outermost, statOf } from '../host/paths.ts';
import { hostScratch, sampleHostScratch, scratchFolders } from '../host/scratch.ts';
import { TempFolder } from '../host/temp-folder.ts';
import type { ScratchFolder } from '../observe/walk.ts';
import { commandFor } from '../request.ts';
import { type Attempt, type Backend, type Boundary, baseEnv } from './backend.ts';

/** Each mount at its real path, and again at the path that was given if that is a link from elsewhere. */
function readOnlyBinds({ host }: Attempt, temp: TempFolder, asOtherUser: boolean): Bind[] {
  const real = outermost(host.realMounts);
  const own = real.flatMap((path, index) =>
    asOtherUser ? openToSandboxUser(path, temp, `open/${index}`) : { source: path, target: path },
  );
  const binds = [...own, ...socketCovers(own, temp)];
  const aliases = outermost(host.mounts.filter((path) => !isInsideAny(path, real))).flatMap((alias) => {
    const path = host.realMounts[host.mounts.indexOf(alias)] ?? alias;
    const below = binds.filter(({ target }) => isInside(target, path));
    const whole = below[0]?.target === path ? below : [{ source: path, target: path }, ...below];
    return whole.map(({ source, target }) => ({ source, target: alias + target.slice(path.length) }));
  });
  return [...binds, ...aliases].map(({ source, target }) => ({ source, target: containerPath(target) }));
}

/** The engine would make these as root, and we could not remove them. */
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

async function inContainer(engineName: EngineName, attempt: Attempt): Promise<Boundary> {
  const { host, cleanup, recorder, limitLog, limits, options } = attempt;
  const engine = new Engine(engineName, host);
  host.checkMounts();
  const scratch = privateScratch(host.realMounts);
  const command = commandFor(attempt, scratch);
  const temp = new TempFolder(host.tmp, cleanup, host.env);
  const swept = engine.sweep();
  cleanup.add(() => swept);

  // Anyone but root runs it as themselves, so that they can remove what it writes.
  const owner = process.geteuid?.() === 0 ? SANDBOX_ID : undefined;
  const user = `${process.geteuid?.() || SANDBOX_ID}:${process.getegid?.() || SANDBOX_ID}`;
  const folders = scratchFolders(scratch, hostScratch(temp));
  const writable = folders.map(({ inside, outside }) => ({ source: outside, target: inside }));
  // Without an account, a program that asks for its own user name fails.
  const passwd = temp.file('passwd', `root:x:0:0::/root:/bin/sh\n${HOSTNAME}:x:${user}::${scratch.home}:/bin/sh\n`);
  const readOnly = [...readOnlyBinds(attempt, temp, owner !== undefined), { source: passwd, target: '/etc/passwd' }];
  // A rootless Docker maps our number to another. The folder above these is ours alone.
  for (const { outside } of folders) chmodSync(outside, 0o777);
  makeMountPoints(readOnly, folders);
  const image = options.image ?? DEFAULT_IMAGE;
  const spec: ContainerSpec = {
    engine: engineName,
    name: basename(temp.path),
    image,
    user,
    limits,
    writable,
    readOnly,
  };

  const gate = await startContainer(engine, spec, temp, attempt);
  const [[inspection], inside] = await Promise.all([engine.inspect(spec.name), readInside(gate)]);
  const checks = verifyContainer(spec, inspection, inside);
  const start = await findInImage(command, gate, host, image);
  await gate.ask(`unset ${PROXY_VARIABLES.join(' ')}`);
  if (attempt.observe)
    recorder.watchScratch(
      folders,
      readOnly.map(({ target }) => target),
      owner,
    );
  const pid = inspection && localPid(inspection);
  const sampleCgroup = pid ? cgroupSampler(pid, limitLog) : () => {};
  const sample = () => {
    sampleCgroup();
    sampleHostScratch(folders, attempt);
  };

  return {
    gate,
    scratch,
    receipt: {
      backend: engineName,
      verified: true,
      checks,
      network: 'none',
      limits: containerLimits(spec, inside),
      image,
    },
    pid,
    hasInit: true,
    open: () => gate.open({ ...start, env: { ...baseEnv(scratch), LANG: 'C.UTF-8', ...start.env } }),
    signal: (name) => engine.run(['kill', '--signal', name, spec.name]),
    sample,
    connect: (port) => bridgeTo(port, engine, temp.path, attempt),
    async settle() {
      sample();
      const [after] = gate.child.exitCode === 0 ? [] : await engine.inspect(spec.name);
      if (after?.State?.OOMKilled) limitLog.reached('memory');
      return [];
    },
  };
}

export const docker: Backend = (attempt) => inContainer('docker', attempt);
export const podman: Backend = (attempt) => inContainer('podman', attempt);
