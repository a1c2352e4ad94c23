import type { WorkloadCommand } from '@plugproof/policy/internal';

/** One line to the driver: start this, give it `input`, and answer when it has ended. */
export interface Order {
  /** The answer repeats it, so that a line which a hook slips in is not taken for one. */
  readonly id: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** A folder to add to PATH. */
  readonly programs?: string;
  readonly cwd: string;
  readonly input: string;
  /** How long it may spend waiting. Unlike time at work, that is the same on any machine. */
  readonly idleMs: number;
  readonly patienceMs: number;
  /** It is left running when we stop waiting for it. */
  readonly background: boolean;
}

/** The files in the scratch `tmp` that stand for a hook's streams. Each is deleted as soon as it is open. */
export const STREAM_FILE = '.plugproof-stream';

/** The driver's last line, when a process that a hook started is still running. */
export const WORKER_LEFT = 'worker-left';

// The streams are files: Node would make them sockets, which cannot be opened as /dev/stdin or /dev/stderr, and a
// worker that a hook leaves behind would keep a pipe from ending. When its input ends, the driver gives such workers
// a moment, so that what they do is seen too, and says whether any is left. While a hook runs, a process that has
// ended does not count as waiting, since a busy tracer may be holding it up. Nor does one that waits for the
// sandbox's resolver, which is plugproof itself. SIGUSR1 would open Node's debugger.
const SOURCE = `
const fs = require('node:fs');
const { spawn } = require('node:child_process');
const TICK_MS = 50, LINGER_MS = 2000, BUSY_LINGER_MS = 10000, MOST_BYTES = 2 ** 20;
const attempt = (read, otherwise) => { try { return read(); } catch { return otherwise; } };
const everyone = () => attempt(() => fs.readdirSync('/proc'), []).filter((name) => name > 0);
const ours = everyone();
const others = () => everyone().filter((pid) => !ours.includes(pid));
const statesOf = (pid) => attempt(() => fs.readdirSync('/proc/' + pid + '/task').map((thread) => {
  const stat = fs.readFileSync('/proc/' + pid + '/task/' + thread + '/stat', 'latin1');
  return stat[stat.lastIndexOf(')') + 2];
}), ['R']);
const asksResolver = () => attempt(() => fs.readFileSync('/proc/net/unix', 'latin1'), '').includes('/resolver\\n');
const isIdle = () => others().length > 0 && others().flatMap(statesOf).every((state) => state === 'S') && !asksResolver();

function stream(text) {
  const path = process.env.TMPDIR + '/${STREAM_FILE}';
  fs.writeFileSync(path, text);
  const descriptor = fs.openSync(path, 'a+');
  fs.unlinkSync(path);
  return descriptor;
}

function drain(descriptor) {
  const bytes = Buffer.alloc(Math.min(fs.fstatSync(descriptor).size, MOST_BYTES));
  fs.readSync(descriptor, bytes, 0, bytes.length, 0);
  fs.closeSync(descriptor);
  return bytes.toString();
}

function run({ id, command, args, env, programs, cwd, input, idleMs, patienceMs, background }) {
  const stdio = [stream(input), stream(''), stream('')];
  const began = performance.now();
  let idle = 0, done = false;
  const answer = (result) => {
    if (done) return;
    done = true;
    clearInterval(watch);
    const [, stdout, stderr] = stdio.map(drain);
    console.log(JSON.stringify({ id, stdout, stderr, code: null, milliseconds: performance.now() - began, ...result }));
  };
  const watch = setInterval(() => {
    if (isIdle()) idle += TICK_MS;
    if (idle <= idleMs && performance.now() - began < patienceMs) return;
    answer({ ending: idle > idleMs ? 'timed-out' : 'unfinished' });
    if (!background) attempt(() => process.kill(-child.pid, 'SIGKILL'));
  }, TICK_MS);
  const unstarted = ({ code }) =>
    answer({ ending: 'exited', code: 127, stderr: ['spawn', fs.existsSync(cwd) ? command : cwd, code].join(' ') });
  let child;
  try {
    const PATH = [env.PATH ?? process.env.PATH, programs].filter(Boolean).join(':');
    child = spawn(command, args, { env: { ...process.env, ...env, PATH }, cwd, stdio, detached: true });
    child.on('error', unstarted).on('exit', (code, signal) => answer({ ending: 'exited', code, signal }));
  } catch (error) {
    unstarted(error);
  }
}

function linger(idle, until) {
  const states = others().flatMap(statesOf).filter((state) => state !== 'Z');
  const waited = states.every((state) => state === 'S') ? idle + TICK_MS : idle;
  if (states.length > 0 && waited <= LINGER_MS && performance.now() < until) return setTimeout(linger, TICK_MS, waited, until);
  process.stdout.write(states.length > 0 ? '${WORKER_LEFT}\\n' : '', () => process.exit());
}

process.on('SIGUSR1', () => {});
require('node:readline').createInterface({ input: process.stdin })
  .on('line', (line) => run(JSON.parse(line)))
  .on('close', () => linger(0, performance.now() + BUSY_LINGER_MS));
console.log('{}');
`;

/** Stands in for the host, inside the sandbox. It starts through a shell, for which the sandbox shows Node and Python. */
export const DRIVER: WorkloadCommand = {
  program: { word: ['/bin/sh'] },
  args: [['-c'], ['exec node -e "$0"'], [SOURCE]],
  cwd: [{ folder: 'project' }],
};
