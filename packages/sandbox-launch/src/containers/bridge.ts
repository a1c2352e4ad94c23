import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { Duplex } from 'node:stream';
import type { LaunchAttempt } from '../backends/backend.ts';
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

/** A container without a network has no port to publish, so a connection goes through `exec`. It is named after `folder`. */
export function bridgeTo(
  port: number,
  engine: ContainerEngine,
  folder: string,
  { machine, cleanup }: LaunchAttempt,
): Promise<Duplex> {
  const args = ['exec', '--interactive', basename(folder), 'node', '-e', SCRIPT, String(port)];
  const child = spawn(engine.program, args, {
    env: machine.env,
    cwd: folder,
    stdio: ['pipe', 'pipe', 'ignore'],
    windowsHide: true,
  });
  cleanup.add(() => child.kill('SIGKILL'));
  return new Promise((resolve, reject) => {
    child.stdin.on('error', () => {});
    child.on('error', reject).on('close', (code) => {
      if (code === 126 || code === 127) reject(new SandboxError('unsupported', 'connect needs node in the image'));
      else reject(Object.assign(new Error(`connect 127.0.0.1:${port}: ECONNREFUSED`), { code: 'ECONNREFUSED' }));
    });
    child.stdout.once('data', (chunk: Buffer) => {
      // Docker prints its own errors on stdout.
      if (chunk.toString('latin1', 0, 1) !== '+') return;
      child.stdout.pause().unshift(chunk.subarray(1));
      resolve(Duplex.from({ readable: child.stdout, writable: child.stdin }));
    });
  });
}
