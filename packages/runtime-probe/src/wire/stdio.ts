import type { ChildProcess } from 'node:child_process';
import { LIMITS, PlugproofError } from '@plugproof/core';
import { Interruption, type Run } from '../run.ts';
import type { Connection, Streams } from '../types.ts';
import { LineSplitter } from './lines.ts';
import type { Receiver, Transport } from './transport.ts';

/** The end of stdout and the exit come in either order. This is how long one waits for the other. */
const SETTLE_MS = 2000;

const ENDLESS_BYTES = 4 * LIMITS.lineBytes;

export function toConnection(streams: Streams): Connection {
  const { stdin, stdout } = streams;
  if (!stdin || !stdout) throw new PlugproofError('usage', "The server's stdin and stdout must both be pipes");
  if (!('exitCode' in streams && 'once' in streams)) return { stdin, stdout, exited: (streams as Connection).exited };
  const child = streams as ChildProcess;
  // An unread pipe would fill and stop the server.
  child.stderr?.resume();
  const exited: Connection['exited'] = new Promise((resolve) => {
    const report = () => resolve({ code: child.exitCode, signal: child.signalCode });
    if (child.exitCode !== null || child.signalCode !== null) report();
    child.once('exit', report).once('error', report);
  });
  return { stdin, stdout, exited };
}

export function describeExit(exit: Awaited<Connection['exited']>): string {
  if (exit?.signal) return `the server was ended by ${exit.signal}`;
  return exit ? `the server exited with code ${exit.code}` : 'the server closed its stdout';
}

export function stdioTransport(process: Connection, connection: number, receiver: Receiver, run: Run): Transport {
  const { stdin, stdout, exited } = process;
  const lines = new LineSplitter(
    LIMITS.lineBytes,
    (line) => receiver.receive(line),
    () => receiver.tooLong(),
  );
  let unended = 0;
  const read = (chunk: Buffer | string) => {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    lines.push(bytes);
    unended = bytes.includes('\n') ? 0 : unended + bytes.length;
    // No reply can come any more, and waiting for one would make a second finding of the same cause.
    if (unended > ENDLESS_BYTES)
      receiver.lose(new Interruption('protocol', 'the server writes a line that never ends', connection));
  };
  // A write to a dead process fails, but its exit is what gets reported.
  stdin.on('error', () => {});
  const ended = new Promise<void>((resolve) => {
    if (stdout.readableEnded || stdout.destroyed) resolve();
    stdout
      .on('data', read)
      .once('end', resolve)
      .once('close', resolve)
      .on('error', () => resolve());
  });

  const gone = (async () => {
    await Promise.race([ended, exited ?? ended]);
    const [exit] = await Promise.all([exited && run.within(exited, SETTLE_MS), run.within(ended, SETTLE_MS)]);
    const rest = lines.takeRest();
    if (rest.length > 0) receiver.receive(rest);
    receiver.lose(new Interruption('exited', describeExit(exit), connection));
  })().catch(() => {});

  return {
    connection,
    unended: () => lines.takeRest().includes('"jsonrpc"'),
    async send({ text }) {
      if (stdin.writable) stdin.write(`${text}\n`);
      return undefined;
    },
    phase: (name) => process.phase?.(name),
    stderrBytes: () => process.stderrBytes?.(),
    async hangUp(graceMs) {
      stdin.end();
      if (!exited) return undefined;
      if (!(await run.within(exited, graceMs))) return false;
      await gone;
      return true;
    },
    close: run.own(async () => {
      stdout.off('data', read).resume();
      stdin.end();
      await process.close?.();
    }),
  };
}
