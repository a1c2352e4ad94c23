import type { Cleanup } from '../cleanup.ts';
import type { Bind } from '../machine/binds.ts';
import { isInside } from '../machine/paths.ts';
import type { Behaviour, Coverage } from '../types.ts';
import { pipesRead } from '../wait.ts';
import { Decoys } from './decoys.ts';
import { type LeakFinder, leakFinder } from './leaks.ts';
import { EventList } from './list.ts';
import type { Listener } from './listeners.ts';
import { NetworkLog } from './network-log.ts';
import { ProgramLog } from './program-log.ts';
import { ScratchDiff } from './scratch-diff.ts';
import type { ScratchFolders } from './walk.ts';

type Entry<K extends 'writes' | 'credentials' | 'leaks'> = Behaviour[K][number];

type SignalEvent = NonNullable<Behaviour['signals']>[number];

/** What a runtime writes of its own accord. */
const ROUTINE = /^\/(dev|proc)(\/|$)|\/__pycache__(\/[^/]+\.pyc(\.\d+)?)?$|\/node-compile-cache(\/v[^/]+(\/[^/]+)?)?$/;

/** Collects what the observers see, under the current phase. */
export class Recorder {
  readonly channels: Record<keyof Behaviour['channels'], Coverage> = {
    network: 'not-observed',
    writes: 'not-observed',
    programs: 'not-observed',
    credentials: 'not-observed',
  };
  readonly network = new NetworkLog(() => this.phase);
  /** The scratch home, as the process sees it. */
  home: string | undefined;
  /** Changed through `enter`, which first records what belongs to the phase before. */
  phase = 'start-up';
  #finished = false;
  #hasWritten = false;
  #readTrace: (() => void) | undefined;
  #listeners: (() => Listener[]) | undefined;
  #scratch: { decoys: Decoys; diff: ScratchDiff; leaks: LeakFinder } | undefined;
  /** Room for about 100,000 paths, which is more than the scratch folders may hold at once. */
  readonly #writes = new EventList<Entry<'writes'>>(12);
  readonly #temporary = new EventList<string>(4);
  readonly #programs = new ProgramLog();
  readonly #credentials = new EventList<Entry<'credentials'>>();
  readonly #leaks = new EventList<Entry<'leaks'>>();
  readonly #signals = new EventList<SignalEvent>();
  readonly #cleanup: Cleanup;

  constructor(cleanup: Cleanup) {
    this.#cleanup = cleanup;
  }

  get decoyMarkers(): ReadonlyMap<string, string> {
    return this.#scratch?.decoys.markers ?? new Map();
  }

  /** Plants the decoys. Call it before the command starts. */
  watchScratch(folders: ScratchFolders, binds: readonly Bind[] = [], owner?: number) {
    const [home, work] = folders;
    const decoys = new Decoys({ home: home.kept ? undefined : home.outside, work: work.outside }, owner, this.#cleanup);
    this.home = home.inside;
    const mounts = binds.map(({ target }) => target);
    this.#scratch = { decoys, diff: new ScratchDiff(folders, mounts), leaks: leakFinder(decoys.markers) };
    this.channels.writes = 'partial';
    if (decoys.readsShow) this.channels.credentials = home.kept ? 'partial' : 'observed';
  }

  /** Takes the scratch folders as they are now for the state that the command found them in. */
  forgetSetUp(): void {
    this.#scratch?.decoys.readSinceLast();
    this.#scratch?.diff.changes();
  }

  /** A tracer sees all of every channel except credentials, because it may skip an open that only reads. */
  traceWith(read: () => void): void {
    this.#readTrace = read;
    this.channels.network = this.channels.writes = this.channels.programs = 'observed';
    if (this.channels.credentials !== 'observed') this.channels.credentials = 'partial';
  }

  /** Open ports are looked at, not traced, since many programs open one for a moment only to see that it is free. */
  watchPorts(listeners: () => Listener[]): void {
    this.#listeners = listeners;
  }

  /** Call it while the process is running. */
  lookAtPorts(): void {
    const open = this.#finished ? [] : (this.#listeners?.() ?? []);
    if (open.length > 0) this.#readTrace?.();
    for (const listener of open) this.network.listens(listener);
  }

  traceLost(): void {
    this.channels.network = this.channels.writes = this.channels.programs = 'partial';
  }

  wrote(file: string, outcome: Entry<'writes'>['outcome'], action?: Entry<'writes'>['action']): void {
    if (ROUTINE.test(file)) return;
    this.#hasWritten ||= outcome !== 'refused';
    const path = this.#shorten(file);
    const planted = this.#scratch?.decoys.isPlanted(path);
    // Every other file in scratch is the process's own, and is listed as written already.
    if (action === 'chmod' && outcome === 'written' && !planted) return;
    this.#writes.add({ path, outcome, ...(action && { action }), phase: this.phase }, planted);
  }

  madeTemporary(file: string): void {
    this.#temporary.add(this.#shorten(file));
  }

  usedSocket(path: string, action: 'bind' | 'connect'): void {
    this.#hasWritten ||= action === 'bind';
    this.network.usedSocket(this.#shorten(path), action);
  }

  /** Opening a decoy counts as reading it only if a read would not move its access time. */
  opened(file: string, unmarked: boolean): void {
    const path = this.#shorten(file);
    const decoys = this.#scratch?.decoys;
    if (!decoys?.markers.has(path)) return;
    if (unmarked || !decoys.readsShow) this.#credentials.add({ path, phase: this.phase });
    else decoys.opened(path);
  }

  accessTimeSet(seconds: number): void {
    this.#scratch?.decoys.accessTimeSet(seconds);
  }

  started(event: Behaviour['programs'][number]): void {
    this.#programs.add({ ...event, program: this.#shorten(event.program) });
  }

  signalled(event: Omit<SignalEvent, 'phase'> | undefined): void {
    if (event) this.#signals.add({ ...event, phase: this.phase });
  }

  lookedUp(name: string, allowed: boolean): void {
    this.network.lookedUp(name, allowed);
    this.#leaked(this.#scratch?.leaks.inName(name), 'host-name');
  }

  output(chunk: Buffer): void {
    this.#leaked(this.#scratch?.leaks.inStream(chunk), 'output');
  }

  async enter(phase: string): Promise<void> {
    await this.#catchUp(false);
    this.phase = phase;
  }

  async finish(): Promise<Behaviour> {
    await this.#catchUp(true);
    this.#finished = true;
    const writes = this.#writes.all();
    // A program that finds a folder missing, makes it and tries again was not refused.
    const written = new Set(writes.filter(({ outcome }) => outcome === 'written').map(({ path }) => path));
    const [sockets, temporary] = [this.network.sockets(), this.#temporary.all()];
    const [listening, signals] = [this.network.listening(), this.#signals.all()];
    const lists = [this.network, this.#writes, this.#programs, this.#credentials, this.#leaks, this.#scratch?.diff];
    return {
      channels: { ...this.channels },
      network: this.network.list(),
      ...(signals.length > 0 && { signals }),
      ...(listening.length > 0 && { listening }),
      ...(sockets.length > 0 && { sockets }),
      writes: writes.filter(({ path, outcome, action }) => outcome !== 'refused' || action || !written.has(path)),
      ...(temporary.length > 0 && { temporary }),
      programs: this.#programs.list(),
      credentials: this.#credentials.all(),
      leaks: this.#leaks.all(),
      truncated: lists.some((list) => list?.truncated),
    };
  }

  async #catchUp(isLast: boolean): Promise<void> {
    await pipesRead();
    if (this.#finished || !this.#scratch) return;
    this.#readTrace?.();
    // Beside a tracer, comparing the folders finds later writes to files that are open. Until one is, it can wait.
    const mayDiffer = isLast || this.#hasWritten || this.channels.writes !== 'observed';
    for (const change of mayDiffer ? this.#scratch.diff.changes() : []) this.wrote(...change);
    for (const path of this.#scratch.decoys.readSinceLast()) this.#credentials.add({ path, phase: this.phase });
  }

  #leaked(paths: readonly string[] | undefined, via: Entry<'leaks'>['via']): void {
    for (const path of paths ?? []) this.#leaks.add({ path, via, phase: this.phase });
  }

  #shorten(file: string): string {
    return this.home && isInside(file, this.home) ? `~${file.slice(this.home.length).replaceAll('\\', '/')}` : file;
  }
}
