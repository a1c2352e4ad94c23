import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { basename } from 'node:path';
import { Duplex, type Readable, type Writable } from 'node:stream';
import type { LaunchAttempt } from '../backends/backend.ts';
import { startChild } from '../children.ts';
import { SandboxError } from '../errors.ts';
import type { ContainerEngine } from './engine.ts';

const REFUSED = 111;

/** Writes one byte once it is connected, then copies both ways. */
const SCRIPT = `
const attempt = (host, otherwise) => {
  const socket = require('node:net').connect({ host, port: Number(process.argv[1]) }).once('error', otherwise);
  socket.on('connect', () => {
    socket.off('error', otherwise).on('error', () => {}).on('close', () => process.stdin.destroy());
    process.stdout.write('+');
    process.stdin.pipe(socket).pipe(process.stdout);
  });
};
attempt('127.0.0.1', () => attempt('::1', () => process.exit(${REFUSED})));`;

/**
 * `Duplex.from` fails the connection if the child's stdin closes while the reply is unread, or if both directions end
 * before its stdout has closed.
 */
function joined(stdin: Writable, stdout: Readable): Duplex {
  const stream = new Duplex({
    read: () => stdout.resume(),
    write: (chunk, _encoding, done) => stdin.write(chunk, () => done()),
    final(done) {
      stdin.end();
      done();
    },
    destroy(error, done) {
      stdin.end();
      stdout.destroy();
      done(error);
    },
  });
  stdout.on('data', (chunk) => stream.push(chunk) || stdout.pause()).on('close', () => stream.push(null));
  return stream;
}

/** A container without a network has no port to publish, so a connection goes through `exec`. It is named after `folder`. */
export async function bridgeTo(
  port: number,
  engine: ContainerEngine,
  folder: string,
  attempt: LaunchAttempt,
): Promise<Duplex> {
  const { cleanup, end } = attempt.cleanup.part();
  const argv = [engine.program, 'exec', '--interactive', basename(folder), 'node', '-e', SCRIPT, String(port)];
  // It stays in our session, so that Ctrl-C ends it too.
  const child = startChild(argv, { env: attempt.machine.env, cwd: folder, detached: false }, cleanup);
  const { stdin, stdout, stderr } = child as ChildProcessWithoutNullStreams;
  stderr.resume();
  cleanup.add(() => child.kill('SIGKILL'));
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => {
      end();
      if (code === 126 || code === 127) reject(new SandboxError('unsupported', 'connect needs node in the image'));
      else reject(Object.assign(new Error(`connect 127.0.0.1:${port}: ECONNREFUSED`), { code: 'ECONNREFUSED' }));
    });
    stdout.once('data', (chunk: Buffer) => {
      // Docker prints its own errors on stdout.
      if (chunk.toString('latin1', 0, 1) !== '+') return;
      stdout.pause().unshift(chunk.subarray(1));
      resolve(joined(stdin, stdout));
    });
  });
}
