import { chmodSync, chownSync, closeSync, openSync } from 'node:fs';
import { SANDBOX_ID } from '../defaults.ts';
import { SandboxNetwork } from '../egress/network.ts';
import { SandboxError } from '../errors.ts';
import { type BuiltSandbox, buildSandbox, type NamespaceBuilder } from '../linux/build.ts';
import { currentIdentity, type UserIdentity } from '../linux/identity.ts';
import { idleWaiter } from '../linux/idle.ts';
import { type SandboxLayout, withKeptHome } from '../linux/layout.ts';
import { appliedLimits } from '../linux/limits.ts';
import { planMachine } from '../linux/machine-plan.ts';
import { field, statusOf, track } from '../linux/proc.ts';
import { copySeedsCommand } from '../linux/throw-away.ts';
import { verifyNamespaces, verifyOwnCode } from '../linux/verify.ts';
import { sampleProcesses, sampleTmpfs } from '../linux/watchdog.ts';
import { isReachable } from '../machine/binds.ts';
import { openHome } from '../machine/kept-home.ts';
import { isInsideAny } from '../machine/paths.ts';
import { TEMP_PREFIX, TempFolder } from '../machine/temp-folder.ts';
import { listenersOf } from '../observe/listeners.ts';
import { RESOLVER_SOCKET, serveResolver } from '../observe/resolver.ts';
import { requireWritableMounts, runSetUp } from '../set-up.ts';
import { needsEnvProgram } from '../start-barrier.ts';
import { until } from '../wait.ts';
import { type Boundary, baseEnv, type LaunchAttempt, networkOf } from './backend.ts';

function openTemp({ machine, cleanup }: LaunchAttempt, { drops }: UserIdentity): TempFolder {
  // Within a mount, the folder would show inside, along with the mounts that are made in it.
  const suits = (parent: string) =>
    !isInsideAny(parent, machine.realMounts) && (!drops || isReachable(`${parent}/${TEMP_PREFIX}`));
  const temp = new TempFolder([machine.tmp, '/tmp', '/var/tmp'].find(suits) ?? machine.tmp, cleanup);
  if (drops) {
    chownSync(temp.path, 0, SANDBOX_ID);
    chmodSync(temp.path, 0o710);
  }
  return temp;
}

/** Handles on the sandbox's own folders, taken while it is still empty. They stay readable after it has ended. */
function holdFolders({ pids }: BuiltSandbox, { writable }: SandboxLayout, { cleanup }: LaunchAttempt) {
  const hold = (folder: string) => {
    const fd = openSync(`/proc/${pids.main}/root${folder}`, 'r');
    cleanup.add(() => closeSync(fd));
    return `/proc/self/fd/${fd}`;
  };
  return { held: new Map(writable.map((folder) => [folder, hold(folder)])), proc: hold('/proc') };
}

/** The sandbox that bubblewrap and unshare both build. */
export async function inNamespaces(
  builder: NamespaceBuilder,
  attempt: LaunchAttempt,
  overlays = true,
): Promise<Boundary> {
  const { machine, recorder, observe, home } = attempt;
  const { intercept, root, onBlocked } = attempt.options;
  if (process.platform !== 'linux') throw new SandboxError('unavailable', 'it needs Linux');
  const tool = machine.tool(builder.program);
  if (!tool) throw new SandboxError('unavailable', `${builder.program} is not installed`);
  machine.checkMounts();
  const { scratch, command, program, layOut } = root
    ? await (await import('../image/plan.ts')).planImage(root, builder.programsInside, attempt)
    : planMachine(attempt);
  const identity = currentIdentity();
  const temp = openTemp(attempt, identity);
  const network = new SandboxNetwork(command, attempt);
  const { book } = network;

  const laidOut = layOut({ hosts: book.hostsFile(), temp, asOtherUser: identity.drops, overlays });
  const planned = home ? withKeptHome(laidOut, { source: home, target: scratch.home }) : laidOut;
  if (home) openHome(home, identity.drops ? SANDBOX_ID : undefined);
  const resolver = (observe || onBlocked) && { source: serveResolver(temp, network, attempt), target: RESOLVER_SOCKET };
  const layout: SandboxLayout = resolver ? { ...planned, binds: [...planned.binds, resolver] } : planned;
  const built = await buildSandbox(builder, tool, { layout, temp, identity, scratch }, attempt).catch((error) => {
    // Overlays need bubblewrap 0.11, Linux 5.11 and a file system that can be a layer.
    if (error.code !== 'unavailable' || !layout.binds.some(({ overlay }) => overlay)) throw error;
  });
  if (!built) return inNamespaces(builder, attempt, false);
  const { barrier, pids, trace } = built;
  const [init, main] = [track(pids.init), track(pids.main)];
  const checks = verifyNamespaces(pids, layout, identity, builder.takesFilter);
  if (root) checks.push(...verifyOwnCode(pids));
  // The helper starts while we do the rest. Its failure is awaited below, unless an earlier one comes first.
  const opened = network.open(builder.launcherOwnsNetwork ? pids.launcher : pids.init, identity);
  opened.catch(() => {});
  const limits = appliedLimits(pids.main, attempt.limits);
  await requireWritableMounts(barrier, attempt);

  const { held, proc } = holdFolders(built, layout, attempt);
  const watched = (inside: string) => ({ inside, outside: held.get(inside) ?? '', kept: !held.has(inside) });
  const others = [...new Set([scratch.home, scratch.work, scratch.tmp, ...layout.seeded])].slice(2);
  if (observe) {
    recorder.watchScratch([watched(scratch.home), watched(scratch.work), ...others.map(watched)], layout.binds);
    recorder.watchPorts(() => listenersOf(pids.init, network.servesDns).filter((each) => !network.isOurs(each)));
  }
  await runSetUp(copySeedsCommand(layout) + command.setUp, { barrier, scratch, PATH: program.path }, attempt);
  await opened;
  const { intercepting } = network;
  const env = { PATH: program.path, ...baseEnv(scratch), ...(intercepting && intercept?.env), ...command.env };
  const relaunches = Number(program.relaunches) + Number(Object.keys(env).some(needsEnvProgram));
  const mainInside = Number(field(statusOf(pids.main), 'NSpid').split('\t').at(-1));
  trace?.begin({ main: pids.main, mainInside, cwd: command.cwd, relaunches, book, servesDns: network.servesDns });
  const sample = () => {
    sampleProcesses(proc, limits.processes.enforcement === 'enforced', attempt);
    sampleTmpfs([...held.values()], attempt);
    trace?.read();
  };

  return {
    barrier,
    scratch,
    receipt: { backend: builder.name, verified: true, checks, ...networkOf(attempt), limits },
    pid: pids.main,
    hasInit: true,
    intercepting,
    open: () => barrier.open({ ...command, ...program, env, envProgram: layout.program('env') }),
    signal(name) {
      if (name === 'SIGTERM') return main.signal(name);
      // The launcher goes first: `unshare` prints an error of its own when it sees its child killed.
      barrier.child.kill(name);
      init.signal(name);
    },
    sample,
    ...(observe && { idle: idleWaiter(proc, () => network.isBusy) }),
    connect: (port) => network.connect(port),
    async settle() {
      sample();
      init.signal('SIGKILL');
      const gone = await until(10_000, () => !init.isAlive());
      await trace?.end();
      return gone ? [] : [`process ${pids.init} and its children`];
    },
  };
}
