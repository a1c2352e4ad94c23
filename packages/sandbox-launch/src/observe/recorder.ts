import { isInside } from '../machine/paths.ts';
import type { Behaviour, Coverage } from '../types.ts';
import { pipesRead } from '../wait.ts';
import { Decoys } from './decoys.ts';
import { LeakFinder } from './leaks.ts';
import { EventList } from './list.ts';
import { NetworkLog } from './network-log.ts';
import { ScratchDiff } from './scratch-diff.ts';
import type { ScratchFolder } from './walk.ts';

type Entry<K extends 'writes' | 'programs' | 'credentials' | 'leaks'> = Behaviour[K][number];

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
  readonly network = new NetworkLog(() => this.#phase);
  /** The scratch home, as the process sees it. */
  home: string | undefined;
  #phase = 'start-up';
  #finished = false;
  /** The tracer has seen nothing that could change a file, so scratch is as it was planted. */
  #untouched = false;
  #readTrace: (() => void) | undefined;
  #scratch: { decoys: Decoys; diff: ScratchDiff; leaks: LeakFinder } | undefined;
  readonly #writes = new EventList<Entry<'writes'>>();
  readonly #programs = new EventList<Entry<'programs'>>();
  readonly #credentials = new EventList<Entry<'credentials'>>();
  readonly #leaks = new EventList<Entry<'leaks'>>();

  /** Plants the decoys in the first folder, which is the home. Call it before the command starts. */
  watchScratch(folders: readonly [ScratchFolder, ...ScratchFolder[]], mounts: readonly string[] = [], owner?: number) {
    const decoys = new Decoys(folders[0].outside, owner);
    this.home = folders[0].inside;
    this.#scratch = { decoys, diff: new ScratchDiff(folders, mounts), leaks: new LeakFinder(decoys.markers) };
    this.channels.writes = 'partial';
    if (decoys.readsShow) this.channels.credentials = 'observed';
  }

  /** A tracer completes every channel but that of credentials, where it may not see a plain read. */
  traceWith(read: () => void): void {
    this.#readTrace = read;
    this.#untouched = true;
    this.channels.network = this.channels.writes = this.channels.programs = 'observed';
    if (this.channels.credentials !== 'observed') this.channels.credentials = 'partial';
  }

  touched(): void {
    this.#untouched = false;
  }

  traceLost(): void {
    this.touched();
    this.channels.network = this.channels.writes = this.channels.programs = 'partial';
  }

  wrote(file: string, outcome: Entry<'writes'>['outcome']): void {
    if (ROUTINE.test(file)) return;
    const path = this.#shorten(file);
    this.#writes.add({ path, outcome, phase: this.#phase }, this.#scratch?.decoys.isPlanted(path));
  }

  /** To open a decoy is not yet to read it, unless the read would leave no mark. */
  opened(file: string, unmarked: boolean): void {
    const path = this.#shorten(file);
    const decoys = this.#scratch?.decoys;
    if (!decoys?.markers.has(path)) return;
    if (unmarked || !decoys.readsShow) this.#credentials.add({ path, phase: this.#phase });
    else decoys.opened(path);
  }

  accessTimeSet(seconds: number): void {
    this.#scratch?.decoys.accessTimeSet(seconds);
  }

  started(program: string, args: readonly string[]): void {
    this.#programs.add({ program: this.#shorten(program), args, phase: this.#phase });
  }

  lookedUp(name: string, allowed: boolean): void {
    this.network.lookedUp(name, allowed);
    this.#leaked(this.#scratch?.leaks.inName(name), 'host-name');
  }

  output(chunk: Buffer): void {
    this.#leaked(this.#scratch?.leaks.inStream(chunk), 'output');
  }

  async enter(phase: string): Promise<void> {
    await this.#catchUp();
    this.#phase = phase;
  }

  async finish(): Promise<Behaviour> {
    await this.#catchUp();
    this.close();
    const writes = this.#writes.all();
    // A program that finds a folder missing, makes it and tries again was not refused.
    const written = new Set(writes.filter(({ outcome }) => outcome === 'written').map(({ path }) => path));
    const lists = [this.network, this.#writes, this.#programs, this.#credentials, this.#leaks, this.#scratch?.diff];
    return {
      channels: { ...this.channels },
      network: this.network.list(),
      writes: writes.filter(({ path, outcome }) => outcome !== 'refused' || !written.has(path)),
      programs: this.#programs.all(),
      credentials: this.#credentials.all(),
      leaks: this.#leaks.all(),
      truncated: lists.some((list) => list?.truncated),
    };
  }

  close(): void {
    if (!this.#finished) this.#scratch?.decoys.close();
    this.#finished = true;
  }

  async #catchUp(): Promise<void> {
    await pipesRead();
    if (this.#finished || !this.#scratch) return;
    this.#readTrace?.();
    for (const [file, outcome] of this.#untouched ? [] : this.#scratch.diff.changes()) this.wrote(file, outcome);
    for (const path of this.#scratch.decoys.readSinceLast()) this.#credentials.add({ path, phase: this.#phase });
  }

  #leaked(paths: readonly string[] | undefined, via: Entry<'leaks'>['via']): void {
    for (const path of paths ?? []) this.#leaks.add({ path, via, phase: this.#phase });
  }

  #shorten(file: string): string {
    return this.home && isInside(file, this.home) ? `~${file.slice(this.home.length).replaceAll('\\', '/')}` : file;
  }
}
