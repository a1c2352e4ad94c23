import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { isObject, type JsonObject, mapStrings, PlugproofError } from '@plugproof/core';
import type { Word } from '@plugproof/core/internal';
import type { HookStart } from '@plugproof/manifest-schema/internal';
import type { Workload } from '@plugproof/policy/internal';
import type { Firing } from '@plugproof/rules/internal';
import type { Sandboxed } from '@plugproof/sandbox-launch';
import { type RunContext, secretValues } from '../../run/context.ts';
import { type ProcessExit, Processes, type Runnable } from '../../run/processes.ts';
import { fillWord, variableResolver } from '../../run/words.ts';
import { type Order, WORKER_LEFT } from './driver.ts';
import { layOut, type World, type WorldPlan } from './world.ts';

export type Answer = Omit<Firing, 'trial' | 'tool' | 'reading'>;

/** Otherwise `git status` rewrites the index, and npm asks for news of itself, as the clock happens to stand. */
const STEADY = { GIT_OPTIONAL_LOCKS: '0', npm_config_update_notifier: 'false', npm_config_logs_max: '0' };
/** Without a network, an installer would spend a minute on trying again. */
const NO_RETRIES = { npm_config_fetch_retries: '0', PIP_RETRIES: '0', UV_HTTP_RETRIES: '0' };
const LOST: Answer = { ending: 'lost', code: null, stdout: '', stderr: '', milliseconds: 0 };
/** A hook that the host does not wait for is left alone once it has been quiet for this long. */
const BACKGROUND_IDLE_MS = 5000;
/** A hook at work may be slow only here. One that takes this many times its time-out is slow anywhere. */
const SLOWEST_MACHINE = 10;
const LEAST_PATIENCE_MS = 20_000;
/** A hook that is at work, and not waiting, gets this many times `--timeout`. */
const AT_WORK = 3;
const DRIVER_GRACE_MS = 30_000;

/** One sandbox in which one host's hooks are fired, one at a time. */
export class HookSession {
  readonly #lines: AsyncIterator<string>;

  private constructor(
    private readonly processes: Processes,
    private readonly driver: Sandboxed,
    readonly world: World,
    private readonly context: RunContext,
  ) {
    this.#lines = createInterface({ input: driver.stdout })[Symbol.asyncIterator]();
    driver.stdin.on('error', () => {});
  }

  /** Throws `unavailable` when this machine cannot. */
  static async open(runnable: Runnable, plan: WorldPlan, context: RunContext): Promise<HookSession> {
    const processes = new Processes(runnable, context);
    // The driver gets none of the target's variables, so that nothing of the target runs before a hook does.
    const env = { ...STEADY, ...(runnable.permit.workload.network.length === 0 && NO_RETRIES) };
    const driver = await processes.spawn({
      withScratch: (scratch) => ({ env, setUp: layOut(plan, scratch).setUp }),
    });
    const session = new HookSession(processes, driver, layOut(plan, driver.scratch), context);
    if (await session.#next(context.launch.timeoutMs)) return session;
    const { stderr } = (await session.close()).exit;
    const hint = 'Hooks are started by Node.js, which the sandbox must have.';
    throw new PlugproofError('unavailable', `the sandbox cannot run hooks: ${stderr.head.trim().slice(0, 200)}`, {
      hint,
    });
  }

  /** What is observed from now on belongs to this phase. */
  enter(phase: string): Promise<void> {
    return this.driver.phase(phase);
  }

  async fire(workload: Workload, start: HookStart, event: JsonObject | undefined, more = {}): Promise<Answer> {
    const { launch, values, secrets, target, name, digest } = workload;
    if (launch.kind !== 'stdio') throw new Error(`${name} has no command`);
    const variables = variableResolver(workload, secretValues(secrets, this.context));
    const fill = (word: Word) => fillWord(word, variables, this.world.folders);
    const env = Object.entries({ ...launch.env, ...values }).map(([key, word]) => [key, fill(word)]);
    const { timeoutMs = Number.MAX_SAFE_INTEGER, background = false } = start;
    const ourLimitMs = this.context.launch.timeoutMs;
    const order: Order = {
      id: randomUUID(),
      command: fill(launch.command) ?? '',
      args: launch.args.map((word) => fill(word) ?? ''),
      env: { ...Object.fromEntries(env), ...this.world.fill(more) },
      programs: start.programs && fill(start.programs),
      cwd: fill(launch.cwd) ?? '',
      input: event ? `${JSON.stringify(this.world.fill(event))}\n` : '',
      idleMs: background ? BACKGROUND_IDLE_MS : Math.min(timeoutMs, ourLimitMs),
      patienceMs: Math.min(Math.max(timeoutMs * SLOWEST_MACHINE, LEAST_PATIENCE_MS), ourLimitMs * AT_WORK),
      background,
    };
    this.processes.markValues(order);
    this.context.audit.record('call', { outcome: 'ok', target, server: name, digest });
    this.driver.stdin.write(`${JSON.stringify(order)}\n`);
    const answer = asAnswer(await this.#next(order.patienceMs + DRIVER_GRACE_MS), order.id);
    if (answer.ending === 'exited' || answer.ending === 'lost') return answer;
    const isCertain =
      answer.ending === 'timed-out' ? order.idleMs >= timeoutMs : order.patienceMs >= timeoutMs * SLOWEST_MACHINE;
    return { ...answer, ending: isCertain ? 'timed-out' : 'unfinished' };
  }

  /** A copy without this sandbox's folders, and without secrets. */
  forReport<T>(value: T): T {
    return this.processes.forReport(mapStrings(value, this.world.strip));
  }

  /** `workerLeft`: a process that a hook started had to be ended with the sandbox. */
  async close(): Promise<{ exit: ProcessExit; workerLeft: boolean }> {
    this.driver.stdin.end();
    const workerLeft = (await this.#next(DRIVER_GRACE_MS)) === WORKER_LEFT;
    const [exit] = await this.processes.stop();
    if (!exit) throw new Error('a session of hooks has no process');
    return { exit: mapStrings(exit, this.world.strip), workerLeft };
  }

  /** The driver's next line. Undefined when it has ended, or a hook has stopped it. */
  async #next(limitMs: number): Promise<string | undefined> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), Math.min(limitMs, 2 ** 31 - 1));
    });
    const next = await Promise.race([this.#lines.next(), late]).finally(() => clearTimeout(timer));
    return next?.value;
  }
}

/** The driver shares the sandbox with the hooks, so nothing that it says is taken on trust. */
function asAnswer(line: string | undefined, id: string): Answer {
  try {
    const said: unknown = JSON.parse(line ?? '');
    const ending =
      isObject(said) && (['exited', 'timed-out', 'unfinished'] as const).find((each) => each === said.ending);
    if (!ending || said.id !== id) return LOST;
    return {
      ending,
      code: typeof said.code === 'number' ? said.code : null,
      signal: typeof said.signal === 'string' ? said.signal : undefined,
      stdout: String(said.stdout),
      stderr: String(said.stderr),
      milliseconds: Math.round(Number(said.milliseconds)) || 0,
    };
  } catch {
    return LOST;
  }
}
