import { NO_AUDIT, type ServerReport } from '@plugproof/core';
import type { Workload } from '@plugproof/policy/internal';
import type { Circumstances } from '@plugproof/rules';
import { isBug, isUsage, type Mishaps, plainLines, stderrText, wantsSetup } from '@plugproof/rules/internal';
import { type Observation, probe } from '@plugproof/runtime-probe';
import type { Sandboxed } from '@plugproof/sandbox-launch';
import type { Installed } from '../../install/installer.ts';
import type { RunContext } from '../../run/context.ts';
import { type ProcessExit, Processes, type Runnable } from '../../run/processes.ts';
import { type ConnectOptions, clientOptions, connectServer } from './connect.ts';

/** All that was seen of a server, with this machine's folders and the secrets taken out. */
export interface ProbeResult extends Pick<Circumstances, 'printed' | 'unmetNode' | 'untried'> {
  readonly installed: Installed;
  readonly observation: Observation;
  /** The processes of this probe come first, and then those of any other try. */
  readonly exits: readonly ProcessExit[];
  /** The variables that have no real value. */
  readonly placeholders: readonly string[];
  /** How it was started, which a guess may have changed. */
  readonly launch?: Workload['launch'];
  readonly assumed?: ServerReport['assumed'];
  /** The ports on which it listened while it was silent on stdio. */
  readonly listening?: readonly number[];
  /** Where it was probed in place of stdio. */
  readonly servedAt?: string;
  /** The processes that were still running when their input was closed. */
  readonly closed?: readonly ProcessExit[];
  readonly mishaps?: Mishaps;
  /** Why no tool was called, although the plan allowed it. */
  readonly uncalled?: string;
}

export interface ProbingOptions extends Pick<ConnectOptions, 'serves' | 'typedUrl'> {
  /** The variables that a guess has set. */
  readonly guessed?: readonly string[];
  /** The server was started with a made-up key or address. */
  readonly madeUpValues?: boolean;
  readonly calls?: 'none';
}

/** Nothing was learnt, or nothing was asked. */
export const NO_OBSERVATION: Observation = {
  connected: false,
  transport: 'stdio',
  protocolVersions: [],
  tools: [],
  prompts: [],
  resources: [],
  resourceTemplates: [],
  calls: [],
  violations: [],
  scorecard: [],
};

const MAX_PRINTED_LENGTH = 32_768;

/** The reason for giving up a wait. The default one is an error, which is slow to make. */
const OVER = 'no longer needed';

/** One probe of one launch, which can be watched while it runs. */
export class Probing {
  readonly processes: Processes;
  /** Settles once its processes have ended. */
  readonly result: Promise<ProbeResult>;
  /** A handshake over stdio has succeeded. */
  answered = false;
  /** What its first process wrote to stdout before that. */
  printed = '';
  readonly #giveUp = new AbortController();
  readonly #closed: boolean[] = [];
  #firstEnded = false;

  constructor(runnable: Runnable, options: ProbingOptions, context: RunContext) {
    this.processes = new Processes(runnable, context);
    this.result = this.#run(options, context).finally(() => this.processes.stop());
  }

  /** Ends the probe, whose result is then that of a server that gave no answer. */
  giveUp(): void {
    this.#giveUp.abort(OVER);
  }

  async #run(options: ProbingOptions, context: RunContext): Promise<ProbeResult> {
    const { processes } = this;
    const { audit, signal } = context;
    const { workload, installed } = processes;
    const subject = { target: workload.target, server: workload.name };
    const { endpoint, placeholders } = await connectServer(processes, {
      ...options,
      onStart: (process) => this.#watch(process),
      isHopeless: () => this.#hasComplained(),
      onAnswer: () => {
        this.answered = true;
      },
    });
    const observation = await probe(endpoint, {
      ...clientOptions(workload, context),
      calls: options.calls ?? workload.calls,
      madeUpValues: options.madeUpValues,
      onMarker: (argument, marker) => processes.markArgument(argument, marker),
      signal: signal ? AbortSignal.any([signal, this.#giveUp.signal]) : this.#giveUp.signal,
      audit: audit === NO_AUDIT ? undefined : { record: (type, data) => audit.record(type, { ...subject, ...data }) },
    }).catch((error: unknown): Observation => {
      if (signal?.aborted || !this.#giveUp.signal.aborted) throw error;
      const message = 'the server did not answer initialize';
      return { ...NO_OBSERVATION, failure: { kind: 'timeout', phase: 'start-up', message, connection: 0 } };
    });
    const exits = await processes.stop();
    // A process that was given twice has one entry in `exits`.
    const { failure } = observation;
    const ended = failure && { ...failure, connection: Math.min(failure.connection, Math.max(0, exits.length - 1)) };
    return {
      installed,
      launch: workload.launch,
      placeholders: [...new Set([...placeholders, ...(options.guessed ?? [])])],
      observation: processes.forReport({ ...observation, failure: ended }),
      printed: observation.connected ? undefined : processes.forReport(this.printed),
      exits,
      closed: exits.filter((_, index) => this.#closed[index]),
    };
  }

  /** The probe starts a server again to see whether its first request killed it. One that asked for a key was not. */
  #hasComplained(): boolean {
    const stderr = this.processes.first?.stderr();
    if (!stderr || !this.#firstEnded || this.answered || this.printed.includes('"jsonrpc"')) return false;
    const lines = plainLines(`${this.printed}\n${stderrText(stderr)}`);
    return !lines.some(isBug) && lines.some((line) => wantsSetup(line) || isUsage(line));
  }

  #watch(process: Sandboxed): void {
    const index = this.#closed.push(false) - 1;
    void process.exited.then(() => {
      this.#firstEnded ||= index === 0;
      this.#closed[index] = process.stdin.writableEnded;
    });
    if (index > 0) return;
    // Unlike `on`, this does not start the flow, so the probe misses nothing.
    process.stdout.prependListener('data', (chunk) => {
      if (!this.answered && this.printed.length < MAX_PRINTED_LENGTH) this.printed += chunk;
    });
  }
}
