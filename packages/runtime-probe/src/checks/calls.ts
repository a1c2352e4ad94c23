import { Interruption, interruption } from '../run.ts';
import type { Era } from '../session/era.ts';
import { restart } from '../session/trials.ts';
import type { Failure, Observation } from '../types.ts';
import { BUDGETS, type Planned, planCalls } from './call-plan.ts';
import { type CallOutcome, notChecked } from './call-result.ts';
import { listAgain } from './changed-tools.ts';
import type { Lists } from './lists.ts';
import { METHODS, makeCall } from './one-call.ts';

export type CallRecords = Observation['calls'][number][];

/** Each call that takes too long halves the wait for the next, down to this. */
const SHORTEST_WAIT_MS = 500;

/**
 * The calls of one era. They are made one at a time, and each adds a record to `records`. In a server's second era, only
 * the harmless calls that worked in the first are made again.
 */
export class Calls {
  /** The calls that the server must get right: those that only read, and those that the user named. */
  readonly strict: readonly Planned[];
  readonly tolerant: readonly Planned[];
  /** What the server wrote to stderr in the calls that worked. A log of our bad arguments is no flood of its own. */
  stderrBytes = 0;
  /** The server is gone, and cannot be started again. */
  stopped = false;
  private readonly mayRestart: boolean;
  private waitMs: number;
  private leftMs: number;
  private listChanged = false;
  private lastEnd: Interruption | undefined;

  constructor(
    private readonly era: Era,
    private readonly lists: Lists,
    private readonly records: CallRecords,
  ) {
    const { run } = era.session;
    const choice = run.options.calls ?? 'none';
    const budget = typeof choice === 'string' && choice !== 'none' ? BUDGETS[choice] : undefined;
    const planned = planCalls(lists, choice, run.options.onlyTools).filter((each) => {
      const earlier = records[this.indexOf(each)];
      return !earlier || (budget && earlier.status === 'pass' && !each.tolerant);
    });
    this.strict = planned.filter(({ tolerant }) => !tolerant);
    this.tolerant = planned.filter(({ tolerant }) => tolerant);
    this.mayRestart = choice === 'all' && run.transport === 'stdio' && era.connect !== undefined;
    this.waitMs = budget?.each ?? Infinity;
    this.leftMs = budget ? budget.total * Math.max(1, run.allowing(budget.each) / budget.each) : Infinity;
  }

  /** Throws a fatal end of the server, unless it can be started again. */
  async make(calls: readonly Planned[]): Promise<void> {
    const { run, ledger } = this.era.session;
    let end: Interruption | undefined;
    for (const planned of calls) {
      const { kind, name, tolerant } = planned;
      const began = run.now();
      let outcome = await this.attempt(planned);
      this.leftMs -= run.now() - began;
      if (outcome instanceof Interruption) {
        if (!tolerant && !this.mayRestart) end = outcome;
        this.ended(outcome, tolerant ? 'tolerated' : end ? undefined : 'fatal');
        outcome = { status: 'fail', reason: outcome.message, code: 'ended' };
      }
      const [index, record] = [this.indexOf(planned), { kind, name, ...outcome }];
      if (index < 0) this.records.push(record);
      else if (record.status === 'fail') this.records[index] = record;
      ledger.method(METHODS[kind], record.status, record.status === 'pass' ? undefined : `${name}: ${record.reason}`);
    }
    if (end) throw end;
  }

  /** Notes that a call ended the server, or left it of no use. */
  ended(end: Interruption, inCall: Failure['inCall']): void {
    const { run, peer } = this.era.session;
    if (inCall)
      run.endings.push({ kind: end.kind, phase: run.phase, message: end.message, connection: end.connection, inCall });
    peer.lose(end);
    this.lastEnd = peer.lost;
    this.stopped ||= !this.mayRestart;
  }

  /** Whether the server can take a request. One that has ended, or is held up by an earlier call, is started again. */
  async ready(): Promise<boolean> {
    if (this.stopped) return false;
    const { session, fragile } = this.era;
    const { lost } = session.peer;
    // Starting it again must not hide an end that nobody has reported yet.
    if (lost && lost !== this.lastEnd && !fragile) throw lost;
    if (!lost && (await session.isFree(this.mayRestart ? this.waitMs : undefined))) return true;
    if (!this.mayRestart) return false;
    this.stopped = (await restart(this.era).catch(interruption)) !== undefined;
    return !this.stopped;
  }

  private indexOf({ kind, name }: Planned): number {
    return this.records.findIndex((record) => record.kind === kind && record.name === name);
  }

  private async attempt(planned: Planned): Promise<CallOutcome | Interruption> {
    if (planned.skip) return notChecked(planned.skip, 'not-called');
    if (this.leftMs < 0) return notChecked('the time for calls ran out', 'not-called');
    const made = await this.call(planned).catch(interruption);
    if (!(made instanceof Interruption)) return made;
    const { session } = this.era;
    if (made.kind === 'rate-limited') {
      session.ledger.skip('invalid-result', made);
      return notChecked(made.message);
    }
    // One lost HTTP exchange is no crash if the server is still there.
    if (made.kind === 'unreachable' && !(await session.fence().catch(interruption))) return notChecked(made.message);
    return made;
  }

  private async call(planned: Planned): Promise<CallOutcome> {
    // A server that is still at work on an earlier call would have that work put down to this one.
    if (!(await this.ready())) {
      const isGone = this.stopped || this.era.session.peer.lost;
      return notChecked(`the server ${isGone ? 'had stopped' : 'was still busy with an earlier call'}`, 'not-called');
    }
    const { session } = this.era;
    session.peer.stage = 'requests';
    session.peer.listeners.add(this.onNotification);
    const before = await session.stderrSoFar();
    const outcome = await makeCall(session, planned, session.run.allowing(this.waitMs));
    if (outcome.status === 'pass') this.stderrBytes += (await session.stderrSoFar()) - before;
    if (outcome.code === 'timed-out') this.waitMs = Math.max(this.waitMs / 2, SHORTEST_WAIT_MS);
    else if (this.listChanged) {
      // A host lists them at once, so it would see a definition that a later call puts back.
      this.listChanged = false;
      await listAgain(session, this.lists);
    }
    return outcome;
  }

  private readonly onNotification = (method: string) => {
    this.listChanged ||= method === 'notifications/tools/list_changed';
  };
}
