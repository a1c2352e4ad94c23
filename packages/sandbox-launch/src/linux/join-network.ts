import type { ChildProcess, StdioOptions } from 'node:child_process';
import { killGroup, startChild } from '../children.ts';
import type { Cleanup } from '../cleanup.ts';
import { PERL, SANDBOX_ID } from '../defaults.ts';
import { orUndefined } from '../errors.ts';
import type { UserIdentity } from './identity.ts';
import type { TrackedProcess } from './proc.ts';

const SETNS: Readonly<Record<string, number>> = { x64: 308, arm64: 268 };

/** An ordinary user's rights in the namespace end with the next program that starts, so `nsenter` cannot do this. */
const JOIN = `($setns, $pid, @kinds) = @ARGV;
@spaces = map { open my $space, '<', "/proc/$pid/ns/$_" or die; $space } @kinds;
(stat $spaces[-1])[1] != (stat '/proc/self/ns/net')[1] or die;
syscall(0 + $setns, fileno $_, 0) == 0 or die for @spaces;`;

/** Runs a Perl script with full rights over the network of `owner`, and never in our own. Undefined if it cannot start. */
export function startInNetwork(
  script: string,
  owner: TrackedProcess,
  { privileged, drops }: UserIdentity,
  cleanup: Cleanup,
  stdio: StdioOptions = 'ignore',
): ChildProcess | undefined {
  const setns = SETNS[process.arch];
  if (!setns || !owner.isAlive()) return undefined;
  const argv = [PERL, '-e', JOIN + script, String(setns), String(owner.pid), ...(privileged ? [] : ['user']), 'net'];
  const ids = drops && !privileged && { uid: SANDBOX_ID, gid: SANDBOX_ID };
  const child = orUndefined(() => startChild(argv, { env: {}, cwd: '/', stdio, ...ids }, cleanup));
  if (child) cleanup.add(() => killGroup(child));
  return child;
}
