import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram, folder, needs, symlink } from '@plugproof/testkit';
import { launch } from '../src/index.ts';

export const MIB = 1024 * 1024;
export const onLinux = process.platform === 'linux' ? {} : { skip: 'needs Linux' };
export const needsOnLinux = (...programs) => (process.platform === 'linux' ? needs(...programs) : onLinux);
export const NAMESPACES = { bubblewrap: needsOnLinux('bwrap'), unshare: needsOnLinux('unshare') };

/** A caller's environment whose PATH has these programs alone, beside Node. */
export function hostWith(...programs) {
  const links = programs.map((name) => [name, symlink(findProgram(name))]);
  return { PATH: folder({ ...Object.fromEntries(links), node: symlink(process.execPath) }) };
}

export const withNode = (env = process.env) => ({ ...env, PATH: `${dirname(process.execPath)}:${env.PATH}` });

const PRELUDE = `const fs = require('node:fs'), net = require('node:net'), cp = require('node:child_process');
const home = process.env.HOME, say = (value) => console.log(JSON.stringify(value));
const tried = (action) => { try { action(); return 'done'; } catch (error) { return error.code; } };
`;

export const node = (source) => ({ command: 'node', args: ['-e', PRELUDE + source] });
export const sh = (source) => ({ command: 'sh', args: ['-c', source] });

/** Launches, waits for the command's own end, and returns the outcome with what it printed. */
export async function run(options) {
  const sandboxed = await launch(options);
  const [stdout] = await Promise.all([text(sandboxed.stdout), sandboxed.exited]);
  const outcome = await sandboxed.stop();
  const json = () => {
    if (!stdout) throw new Error(`nothing printed: ${JSON.stringify(outcome)}`);
    return JSON.parse(stdout);
  };
  return { ...outcome, stdout, json, receipt: sandboxed.receipt, scratch: sandboxed.scratch };
}

export function linesOf(stream) {
  const lines = createInterface({ input: stream })[Symbol.asyncIterator]();
  return async () => (await lines.next()).value;
}

export async function listen(t, server = createServer((socket) => socket.end('outside'))) {
  const seen = { connections: 0, port: 0 };
  server.on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  seen.port = server.address().port;
  return seen;
}

export const uniqueNumber = () => `${100_000 + Math.floor(Math.random() * 1e8)}`;

export function processesWith(word) {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => line.includes(word));
}

/** Each process that has not ended, as its id and its parent's. */
function processTable() {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' }).matchAll(
    /(\d+) +(\d+) +[^Z\s]/g,
  );
  return Array.from(rows, ([, pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

export function descendantsOf(parents, table = processTable()) {
  const children = table.filter(({ parent }) => parents.includes(parent)).map(({ pid }) => pid);
  return children.length > 0 ? [...children, ...descendantsOf(children, table)] : [];
}

export const stillRunning = (pids) => processTable().filter(({ pid }) => pids.includes(pid));

/** Polls until the function returns without throwing. */
export async function eventually(check) {
  for (let tries = 0; ; tries++) {
    try {
      return await check();
    } catch (error) {
      if (tries > 300) throw error;
      await sleep(100);
    }
  }
}
