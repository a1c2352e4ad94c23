import { mapStrings, reasonOf, redactDeep, type SandboxRecord, type Tool } from '@plugproof/core';
import { mapLaunch, type ProcessBehaviour, spell } from '@plugproof/core/internal';
import type { Permit, Workload } from '@plugproof/policy/internal';
import { describeLaunch } from '@plugproof/rules/internal';
import type { UpstreamEvent } from '@plugproof/runner';
import {
  type Command,
  type LaunchOptions,
  launch,
  type Outcome,
  type Sandboxed,
  type Scratch,
} from '@plugproof/sandbox-launch';
import { asNotChecked, imageOf, imageOptions } from '../images/command.ts';
import type { Installed } from '../install/installer.ts';
import { localPathStripper } from '../install/local-paths.ts';
import { writableFolders } from '../install/writable.ts';
import { workingTreeOf } from '../plan/working-tree.ts';
import { markersOfCommand, withSecretLeaks } from '../stand-in/marked-values.ts';
import { StandIn } from '../stand-in/stand-in.ts';
import type { Marker } from '../stand-in/types.ts';
import { commandIn, sharedBy } from './command.ts';
import { type RunContext, secretValues } from './context.ts';
import { awayFromDecoys } from './logins.ts';
import { fromSandboxError } from './sandbox-error.ts';
import { fillWord, type VariableResolver, variableResolver } from './words.ts';

/** A workload that was admitted and installed. */
export interface Runnable {
  readonly permit: Permit;
  readonly installed: Installed;
  /** Shell text that lays out the scratch folders before each launch. */
  readonly setUp?: (scratch: Scratch) => string;
  /** Code that runs in place gets a throw-away, writable copy of its folder. One that serves HTTP always does. */
  readonly writableTree?: boolean;
  /** False: nothing answers for the network, so that its connections fail as they do on a machine that is offline. */
  readonly standIn?: false;
  /** A folder that takes the place of its scratch home. */
  readonly home?: string;
}

export interface ProcessExit extends Outcome {
  readonly receipt: SandboxRecord;
  readonly behaviour: ProcessBehaviour;
  /** It was started with no stand-in for the network, after a start with one had failed. */
  readonly withoutStandIn?: true;
}

/** What a workload did while a request's calls were made to it. */
export interface SessionRecord {
  readonly installed: Installed;
  readonly tools: readonly Tool[];
  readonly called: readonly string[];
  /** It ended by itself in the middle of the session. */
  readonly crashed: boolean;
  readonly exits: readonly ProcessExit[];
}

export interface SpawnOptions extends Pick<LaunchOptions, 'inbound' | 'limits' | 'timeoutMs'> {
  /** Replaces the fields of the command that it returns, such as `cwd`, or adds a `setUp` of the scratch folders. */
  readonly withScratch?: (scratch: Scratch, command: Required<Command>) => Partial<Command>;
  /** Lets it change what we installed or copied, for all that use that later. Code that runs in place stays read-only. */
  readonly writableInstall?: boolean;
}

/** Having to be killed is a finding, so the wait after SIGTERM is long enough for a busy machine. */
const SHUTDOWN = { graceMs: 500, termGraceMs: 5000 };

/** The processes of one workload. It cannot be made without a Permit. */
export class Processes {
  readonly workload: Workload;
  readonly installed: Installed;
  readonly variables: VariableResolver;
  /** Its first process, once that has started. A remote server has none. */
  first?: Sandboxed;
  readonly #context: RunContext;
  readonly #setUp: Runnable['setUp'];
  readonly #started: Promise<Sandboxed>[] = [];
  readonly #writableTree?: boolean;
  readonly #usesStandIn: boolean;
  readonly #home?: string;
  readonly #standIns = new Map<Sandboxed, StandIn>();
  /** By their text. */
  readonly #markers = new Map<string, Marker>();
  #exits?: Promise<ProcessExit[]>;
  #strip?: (text: string) => string;

  constructor({ permit: { workload }, installed, setUp, writableTree, standIn, home }: Runnable, context: RunContext) {
    this.workload = workload;
    this.installed = installed;
    this.variables = variableResolver(workload, secretValues(workload.secrets, context));
    this.#context = context;
    this.#setUp = setUp;
    this.#writableTree = writableTree;
    this.#usesStandIn = standIn !== false;
    this.#home = home;
  }

  /** Starts one more. `inbound` lets us connect to its ports. Throws `unavailable` when this machine cannot. */
  async spawn(options: SpawnOptions = {}): Promise<Sandboxed> {
    const starting = this.#launch(options);
    this.#started.push(starting);
    const process = await starting;
    this.first ??= process;
    return process;
  }

  latest(): Promise<Sandboxed> | undefined {
    return this.#started.at(-1);
  }

  /** From now on, a request that has this text in it is said to carry that argument. */
  markArgument(name: string, text: string): void {
    this.#markers.set(text, { kind: 'argument', name, text });
  }

  /** The same for the secrets and the made-up keys that a command is given. */
  markValues(command: Pick<Command, 'env' | 'args'>): void {
    const { workload } = this;
    // A secret may be only a part of a value, as in `Bearer ${TOKEN}`.
    const env = { ...command.env, ...secretValues(workload.secrets, this.#context) };
    for (const marker of markersOfCommand({ ...command, env }, this.#context.secrets))
      this.#markers.set(marker.text, marker);
  }

  /** Whether the stand-in has refused a request of its first process. */
  get wasRefused(): boolean {
    return this.first !== undefined && this.#standIns.get(this.first)?.log.hasRefused === true;
  }

  /** What they have sent to the stand-in since this was last called, ready for a report. */
  sentUpstream(): UpstreamEvent[] {
    return this.forReport([...this.#standIns.values()].flatMap(({ log }) => log.sinceLast()));
  }

  stopOne(process: Sandboxed): Promise<Outcome> {
    return process.stop(SHUTDOWN);
  }

  /** Ends them all. They come back in the order of starting, ready for a report. Safe to call again. */
  stop(): Promise<ProcessExit[]> {
    this.#exits ??= Promise.allSettled(this.#started).then((results) => {
      const running = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
      return Promise.all(running.map((process) => this.#end(process)));
    });
    return this.#exits;
  }

  stripLocalPaths(text: string): string {
    this.#strip ??= localPathStripper(this.installed.parts, this.first?.scratch);
    return this.#strip(text);
  }

  /** A copy without this machine's folders, and without secrets. */
  forReport<T>(value: T): T {
    return redactDeep(
      mapStrings(value, (text) => this.stripLocalPaths(text)),
      this.#context.secrets,
    );
  }

  async #launch({ withScratch, writableInstall, ...options }: SpawnOptions): Promise<Sandboxed> {
    const { audit, env, signal, secrets, traffic } = this.#context;
    const { target, name, digest, sandbox, network, sharedPaths = [] } = this.workload;
    const { command } = describeLaunch(mapLaunch(this.workload.launch, spell), secrets);
    const event = { target, server: name, digest, command };
    const shared = (writable: boolean) => sharedBy(this.workload, writable);
    const copies = sharedPaths.filter(({ copied }) => copied).map(({ path }) => path);
    const ownFolders = writableInstall ? await writableFolders(this.installed) : [];
    const decoys: Marker[] = [];
    const markers = () => [...decoys, ...this.#markers.values()];
    const standIn = this.#usesStandIn ? new StandIn(traffic, traffic.routesFor(target), markers) : undefined;
    const process = await launch({
      ...sandbox,
      ...options,
      command: spell(this.installed.program ?? []),
      withScratch: (scratch) => {
        const setUp = this.#setUp?.(scratch) ?? '';
        const planned = { ...commandIn(scratch, this.workload, this.installed, this.variables), setUp };
        const command = { ...planned, ...withScratch?.(scratch, planned) };
        this.markValues(command);
        return { ...command, env: { ...awayFromDecoys(scratch), ...command.env } };
      },
      mounts: [...this.installed.parts.flatMap((part) => part.mounts), ...shared(false)],
      writableMounts: [...ownFolders, ...shared(true)],
      throwAway: [...(this.#writableTree || options.inbound ? workingTreeOf(this.workload) : []), ...copies],
      home: this.#home,
      allowHosts: network,
      intercept: await standIn?.intercept(network.length > 0),
      ...imageOptions(this.installed, this.workload, (word) => fillWord(word, this.variables)),
      hostEnv: env,
      signal,
    }).catch((cause: unknown) => {
      audit.record('launch', { outcome: 'failed', ...event, reason: reasonOf(cause) });
      throw imageOf(this.installed) ? asNotChecked(fromSandboxError(cause)) : fromSandboxError(cause);
    });
    for (const [name, text] of process.decoyMarkers) decoys.push({ kind: 'decoy', name, text });
    if (standIn && process.intercepting) this.#standIns.set(process, standIn);
    try {
      audit.record('launch', { outcome: 'ok', ...event, sandbox: process.receipt });
    } catch (error) {
      await process.stop({ graceMs: 0 });
      throw error;
    }
    return process;
  }

  async #end(process: Sandboxed): Promise<ProcessExit> {
    const { audit } = this.#context;
    const ended = await this.stopOne(process);
    const seen = (await this.#standIns.get(process)?.complete(ended.behaviour)) ?? ended.behaviour;
    const outcome = this.forReport({ ...ended, behaviour: await withSecretLeaks(seen, [...this.#markers.values()]) });
    const subject = { target: this.workload.target, server: this.workload.name };
    for (const { host, port, phase } of outcome.behaviour.network.filter(({ allowed }) => !allowed)) {
      audit.record('egress-blocked', { outcome: 'failed', ...subject, host, port, phase });
    }
    const { exit, endedBy, leftovers } = outcome;
    audit.record('exit', { outcome: leftovers.length > 0 ? 'failed' : 'ok', ...subject, ...exit, endedBy });
    const image = imageOf(this.installed)?.name;
    const receipt = { ...process.receipt, ...(image && { image }) };
    return { ...outcome, receipt, ...(!this.#usesStandIn && { withoutStandIn: true }) };
  }
}
