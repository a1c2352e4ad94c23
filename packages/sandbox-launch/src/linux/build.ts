import type { Readable, Writable } from 'node:stream';
import type { LaunchAttempt } from '../backends/backend.ts';
import { killGroup, startWithPipes } from '../children.ts';
import { SANDBOX_ID, SYSTEM_PATH } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import { emptyDecoysCommand } from '../observe/decoys.ts';
import { Trace } from '../observe/trace.ts';
import { TRACED_CALLS } from '../observe/traced-calls.ts';
import { StartBarrier } from '../start-barrier.ts';
import type { Scratch } from '../types.ts';
import { attachTracer } from './attach.ts';
import { stageForSandboxUser } from './drop-root.ts';
import type { UserIdentity } from './identity.ts';
import type { SandboxLayout } from './layout.ts';
import { limitCommands } from './limits.ts';
import { readProc } from './proc.ts';
import { namespaceRemedy } from './remedy.ts';
import { seccompFilter } from './seccomp.ts';
import { findPids, type Pids } from './verify.ts';

export interface BuildInput {
  readonly layout: SandboxLayout;
  readonly temp: TempFolder;
  readonly identity: UserIdentity;
  readonly scratch: Scratch;
}

/** What differs between the two ways of building the same sandbox. */
export interface NamespaceBuilder {
  readonly name: 'bubblewrap' | 'unshare';
  readonly program: string;
  /** Whether the user namespace that owns the network is the launcher's rather than the command's. */
  readonly launcherOwnsNetwork: boolean;
  /**
   * The text that it waits for on `START_FD`. If the input ends without it, it exits with nothing started.
   * It can also read the digit 0 from `ZERO_FD`.
   */
  readonly startText?: string;
  /** Whether it waits for a system call filter on `FILTER_FD`, once the sandbox is built. */
  readonly takesFilter: boolean;
  /** Arguments that make it name the sandbox's first process on `INFO_FD`. */
  readonly pidArguments: readonly string[];
  /** The programs that it runs once the new tree is the root. */
  readonly programsInside: readonly string[];
  build(input: BuildInput, attempt: LaunchAttempt): string[];
}

export interface BuiltSandbox {
  readonly barrier: StartBarrier;
  readonly pids: Pids;
  readonly trace: Trace | undefined;
}

export const [FILTER_FD, START_FD, ZERO_FD, INFO_FD] = [3, 4, 5, 6];

/**
 * `attached`: strace joins the sandbox as it is finished, and our own filter picks the calls by their arguments.
 * `around`: strace starts the builder, and stops it and the command at every open.
 */
type Tracing = 'attached' | 'around' | 'none';

/** Starts the builder, with strace where that works, and waits until a shell stands at the start barrier. */
export async function buildSandbox(
  builder: NamespaceBuilder,
  tool: string,
  input: BuildInput,
  attempt: LaunchAttempt,
): Promise<BuiltSandbox> {
  const { machine, cleanup, observe, options } = attempt;
  const { temp, identity, scratch } = input;
  const { program } = input.layout;
  const { binds, prefix } = stageForSandboxUser(input.layout.binds, temp, identity);
  const args = builder.build({ ...input, layout: { ...input.layout, binds } }, attempt);
  const apart = { env: { PATH: SYSTEM_PATH }, cwd: '/' };
  const asUser = identity.drops ? { ...apart, uid: SANDBOX_ID, gid: SANDBOX_ID } : apart;
  // Root has no user id inside the namespace and cannot create files there. The shell creates them and we fill them.
  const places = attempt.home ? { ...scratch, home: undefined } : scratch;
  const decoys = observe && identity.drops ? [emptyDecoysCommand(places, program('mkdir'))] : [];
  const strace = observe && machine.tool('strace');
  const log = strace ? new Trace(strace, temp, attempt) : undefined;

  const start = async (tracing: Tracing): Promise<BuiltSandbox> => {
    const trace = tracing === 'none' ? undefined : log;
    const attached = tracing === 'attached';
    const wrapper = trace && !attached ? trace.around() : [];
    const argv = [...prefix, ...wrapper, tool, ...(attached ? builder.pidArguments : []), ...args];
    const pipes = (attached ? INFO_FD : builder.startText ? ZERO_FD : FILTER_FD) + 1;
    const child = startWithPipes(argv, prefix.length > 0 ? apart : asUser, cleanup, pipes);
    const barrier = new StartBarrier(child, options.signal);
    const send = (fd: number, data: string | Buffer | undefined) => {
      const pipe = child.stdio[fd] as Writable;
      if (pipe.writable) pipe.end(data);
    };
    const launcher = child.pid ?? 0;
    if (launcher) temp.ifKilled(`kill -9 -${launcher}`, barrier.exited);
    cleanup.add(() => killGroup(child));
    // The janitor has to know of the builder before it forks, or a child could wait forever if we were killed.
    if (builder.startText) {
      send(START_FD, builder.startText);
      send(ZERO_FD, '0');
    }

    const filter = builder.takesFilter ? seccompFilter(attached ? TRACED_CALLS : []) : undefined;
    const release = () => send(FILTER_FD, filter);
    if (trace && attached) attachTracer(child.stdio.at(INFO_FD) as Readable, trace, asUser, cleanup, release);
    else release();
    try {
      await barrier.ask(
        [`exec ${FILTER_FD}>&- ${ZERO_FD}>&-`, ...decoys, limitCommands(attempt.limits, program('taskset'))].join('; '),
      );
      const pids = findPids(launcher);
      temp.ifKilled(`kill -9 ${pids.init}`, barrier.exited);
      return { barrier, pids, trace };
    } catch (error) {
      await killGroup(child);
      if (!(error instanceof SandboxError) || error.code !== 'unavailable') throw error;
      // strace may be too old or forbidden. The sandbox does not depend on it.
      if (trace && !error.message.includes('overlay')) return start(attached ? 'around' : 'none');
      throw new SandboxError('unavailable', error.message, { remedy: namespaceRemedy(readProc) });
    }
  };
  return start(log ? (builder.takesFilter ? 'attached' : 'around') : 'none');
}
