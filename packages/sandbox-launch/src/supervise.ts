import { constants } from 'node:os';
import { PassThrough } from 'node:stream';
import type { Boundary, LaunchAttempt } from './backends/backend.ts';
import { SandboxError } from './errors.ts';
import { keepSampling } from './sampling.ts';
import type { Exit, Outcome, Sandboxed } from './types.ts';
import { within } from './wait.ts';

const GRACE_MS = 2000;
const KILL_WAIT_MS = 20_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** An init process reports a death by signal as 128 plus its number. */
function unwrap(exit: Exit): Exit {
  const signal = Object.entries(constants.signals).find(([, number]) => number + 128 === exit.code)?.[0];
  return signal ? { code: null, signal } : exit;
}

/** Passes stdout on at the reader's pace, showing each chunk to the recorder first. */
function forwardOutput({ barrier }: Boundary, { recorder }: LaunchAttempt) {
  const stdout = new PassThrough();
  let paced = true;
  const flush = () => {
    paced = false;
    barrier.stdout.resume();
  };
  barrier.stdout.on('data', (chunk: Buffer) => {
    recorder.output(chunk);
    if (!stdout.destroyed && !stdout.write(chunk) && paced) barrier.stdout.pause();
  });
  stdout.on('drain', () => barrier.stdout.resume()).on('close', flush);
  const closed = new Promise((resolve) => barrier.stdout.on('close', resolve)).then(() => stdout.end());
  barrier.stdout.resume();
  return { stdout, flush, closed };
}

/** Starts the command and watches it until it has ended and been cleaned up. */
export function supervise(boundary: Boundary, attempt: LaunchAttempt): Sandboxed {
  const { barrier, receipt, scratch } = boundary;
  const { options, recorder, limitLog, cleanup } = attempt;
  let endedBy: Outcome['endedBy'] = 'itself';
  let running = true;
  let giveUp = (_: Exit) => {};
  const gone = new Promise<Exit>((resolve) => {
    giveUp = resolve;
    barrier.exited.then(resolve);
  });

  const sample = () => running && boundary.sample?.();
  const end = async (reason: Outcome['endedBy']) => {
    if (!running || (endedBy !== 'itself' && endedBy !== 'term')) return;
    endedBy = reason;
    // A process that cannot be killed must not hang the caller: clean-up will list it.
    if (reason !== 'term') within(KILL_WAIT_MS, gone).then(() => giveUp({ code: null, signal: 'SIGKILL' }));
    await boundary.signal(reason === 'term' ? 'SIGTERM' : 'SIGKILL');
  };
  const abort = () => end('abort');
  limitLog.onExceeded = () => end('limit');
  options.signal?.addEventListener('abort', abort);
  const deadline = options.timeoutMs && setTimeout(end, Math.min(options.timeoutMs, MAX_TIMER_MS), 'timeout');
  const stopSampling = boundary.sample && keepSampling(sample, attempt.observe);
  const output = forwardOutput(boundary, attempt);
  boundary.open();
  barrier.forwardStderr(options.onStderr);

  const exited = gone.then((exit) => {
    running = false;
    stopSampling?.();
    clearTimeout(deadline);
    options.signal?.removeEventListener('abort', abort);
    return boundary.hasInit ? unwrap(exit) : exit;
  });

  const outcome = exited.then(async (exit): Promise<Outcome> => {
    const survivors = await boundary.settle();
    output.flush();
    await within(2000, Promise.all([output.closed, barrier.stderrClosed]));
    const stderr = barrier.stderr.read();
    if (receipt.verified) limitLog.readErrors(stderr.head + stderr.tail);
    const behaviour = await recorder.finish();
    const leftovers = [...survivors, ...(await cleanup.run())];
    return { backend: receipt.backend, exit, endedBy, limitsHit: limitLog.list(), stderr, behaviour, leftovers };
  });

  let stopped: Promise<Outcome> | undefined;
  return {
    stdin: barrier.stdin,
    stdout: output.stdout,
    receipt,
    scratch,
    ...(boundary.pid && { pid: boundary.pid }),
    intercepting: boundary.intercepting ?? false,
    decoyMarkers: recorder.decoyMarkers,
    exited,
    stderrBytes: () => barrier.stderr.bytes,
    stderr: () => barrier.stderr.read(),
    async phase(name) {
      if (running) await boundary.idle?.();
      if (running) recorder.lookAtPorts();
      await recorder.enter(name);
    },
    async connect(port) {
      if (!options.inbound) throw new SandboxError('invalid-option', 'connect needs a launch with inbound: true');
      if (!Number.isInteger(port) || port < 1 || port > 65535) {
        throw new SandboxError('invalid-option', `port must be from 1 to 65535, not ${port}`);
      }
      if (!running) throw Object.assign(new Error('The process has ended'), { code: 'ECONNREFUSED' });
      return boundary.connect(port);
    },
    async stop({ graceMs = GRACE_MS, termGraceMs = graceMs } = {}) {
      const watched = attempt.observe && { watched: { until: 'exit', graceMs } as const };
      stopped ??= outcome.then((ended) => ({ ...ended, behaviour: { ...ended.behaviour, ...watched } }));
      sample();
      if (running) recorder.lookAtPorts();
      barrier.stdin.end();
      if (!(await within(graceMs, gone))) await end('term');
      if (!(await within(termGraceMs, gone))) end('kill');
      return stopped;
    },
  };
}
