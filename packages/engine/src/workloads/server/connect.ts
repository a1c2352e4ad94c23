import { PlugproofError, type StdioLaunch } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { Workload } from '@plugproof/policy/internal';
import type { Endpoint, ProbeOptions } from '@plugproof/runtime-probe';
import type { Sandboxed } from '@plugproof/sandbox-launch';
import { forTarget } from '../../per-target.ts';
import type { RunContext } from '../../run/context.ts';
import type { Processes } from '../../run/processes.ts';
import { fillWord } from '../../run/words.ts';
import { remoteEndpoint } from './remote.ts';
import { ANY_ERROR, endIfStuck, READ_ONLY } from './stuck.ts';

export interface ServerConnection {
  readonly endpoint: Endpoint;
  /** The variables that have no real value. */
  readonly placeholders: readonly string[];
}

export interface ConnectOptions {
  /** Reach it over HTTP here, whatever its launch says. */
  readonly serves?: StdioLaunch<Word>['serves'];
  /** Called with each process that is started for stdio, before anything is read from it. */
  readonly onStart?: (process: Sandboxed) => void;
  /** The first process has ended in a way that any other would too, so it is given again in place of a new one. */
  readonly isHopeless?: () => boolean;
  /** Called when a handshake over stdio has succeeded. */
  readonly onAnswer?: () => void;
  /** The user typed its URL, so that may lead to a private address. */
  readonly typedUrl?: boolean;
}

/** What the probe or a client speaks to. Over stdio, a process is started whenever they ask for one. */
export async function connectServer(processes: Processes, options: ConnectOptions): Promise<ServerConnection> {
  const {
    workload: { launch },
    variables,
  } = processes;
  if (launch.kind === 'remote') return remoteEndpoint(launch, processes, options.typedUrl ?? false);
  const { placeholders } = variables;
  const serves = options.serves ?? launch.serves;
  if (!serves) return { endpoint: overStdio(processes, options), placeholders };
  const url = fillWord(serves.url, variables) ?? '';
  if (!URL.canParse(url))
    throw new PlugproofError('unavailable', 'the URL that it serves needs a value; give it with --env');
  const process = await processes.spawn({ inbound: true });
  process.stdout.resume();
  const answered = endIfStuck(process, [READ_ONLY, ANY_ERROR], () => void processes.stopOne(process));
  const endpoint: Endpoint = {
    url,
    transport: serves.transport,
    exited: process.exited,
    pid: process.pid,
    inContainer: processes.workload.command?.container !== undefined,
    dial: (port) => process.connect(port),
    phase(name) {
      if (name === 'listing') answered();
      return process.phase(name);
    },
    stderrBytes: () => process.stderrBytes(),
  };
  return { endpoint, placeholders };
}

const overStdio = (processes: Processes, { onStart, onAnswer, isHopeless }: ConnectOptions): Endpoint => ({
  async connect() {
    const dead = isHopeless?.() ? processes.first : undefined;
    const process = dead ?? (await processes.spawn());
    if (!dead) onStart?.(process);
    const answered = endIfStuck(process, [READ_ONLY], () => void processes.stopOne(process));
    const phase = (name: string) => {
      if (name === 'listing') {
        answered();
        onAnswer?.();
      }
      return process.phase(name);
    };
    const { stdin, stdout, exited } = process;
    return {
      stdin,
      stdout,
      exited,
      phase,
      stderrBytes: () => process.stderrBytes(),
      close: () => processes.stopOne(process),
    };
  },
});

/** What the probe and the client for real calls both take. */
export const clientOptions = (
  { name, target }: Workload,
  { launch, secrets, signal, progress }: RunContext,
): ProbeOptions => ({
  timeoutMs: forTarget(launch, target).timeoutMs,
  onlyTools: launch.onlyTools,
  secrets,
  signal,
  onTranscript: launch.transcript
    ? (direction, line) => progress({ type: 'transcript', server: name, direction, line })
    : undefined,
});
