import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { basename } from 'node:path';
import { SandboxError } from '../errors.ts';
import { type BoundaryCheck, requireAll } from '../linux/checks.ts';
import type { TempFolder } from '../machine/temp-folder.ts';
import { quote, quoteAll } from '../shell.ts';
import type { StartBarrier } from '../start-barrier.ts';
import type { Scratch } from '../types.ts';
import { pipesRead } from '../wait.ts';

/** Succeeds if sysctl (call 202) gives KERN_PROCARGS2 (1, 49) of a process, by default its own. `ps` is setuid, so cannot run. */
const READ_ENVIRONMENT = `$name = pack("i3", 1, 49, shift || $$); $out = "\\0" x 2**20; $size = pack("Q", length $out);
exit($^O ne "darwin" || syscall(202, $name, 3, $out, $size, 0, 0) != 0)`;

/** Seatbelt cannot be examined from outside, so the waiting shell tries what must be refused. Returns what held. */
export async function selfTest(
  barrier: StartBarrier,
  temp: TempFolder,
  scratch: Scratch,
  interpreter: string | undefined,
): Promise<string[]> {
  const [canary, outside, own] = [temp.file('canary', 'canary\n'), `${temp.path}/written`, `${scratch.tmp}/.self-test`];
  let reached = false;
  const listener = createServer((socket) => {
    reached = true;
    socket.destroy();
  });
  try {
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    const { port } = listener.address() as AddressInfo;
    const perl = quoteAll(['/usr/bin/perl', '-e', READ_ENVIRONMENT]);
    const trials = {
      read: `read -r _line <${quote(canary)}`,
      write: `: >${quote(outside)}`,
      connect: `/bin/bash -c ': <>/dev/tcp/127.0.0.1/${port}'`,
      environment: `${perl} ${process.pid}`,
      // These two must succeed: if the means of a trial were broken, its refusal would prove nothing.
      ownFile: `/bin/bash -c ': >"$0" && rm "$0"' ${quote(own)}`,
      ownEnvironment: perl,
      interpreter: interpreter ? quoteAll([interpreter, basename(interpreter) === 'node' ? '-e' : '-Ic', '0']) : ':',
    };
    const orders = Object.entries(trials).map(
      ([name, trial]) => `(${trial}) </dev/null >/dev/null 2>&1 && echo ${name}`,
    );
    const succeeded = (await barrier.ask(orders.join('; '))).split('\n');
    await pipesRead();
    const checks: BoundaryCheck[] = [
      ['canary file refused', !succeeded.includes('read')],
      ['write outside scratch refused', !existsSync(outside)],
      ['loopback listener refused', !succeeded.includes('connect') && !reached],
      ['scratch writable', succeeded.includes('ownFile')],
      ['not root', process.geteuid?.() !== 0],
    ];
    // A machine without a working Perl cannot make this trial, and its receipt leaves the claim out.
    if (succeeded.includes('environment') || succeeded.includes('ownEnvironment'))
      checks.push(["other processes' environments refused", !succeeded.includes('environment')]);
    const held = requireAll(checks);
    if (succeeded.includes('interpreter')) return held;
    throw new SandboxError('unavailable', `${interpreter} does not start under the Seatbelt profile`, {
      remedy: 'Use Docker or Podman.',
    });
  } finally {
    listener.close();
  }
}
