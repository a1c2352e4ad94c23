import type { LaunchAttempt } from '../backends/backend.ts';
import { killGroup, startChild } from '../children.ts';
import { PERL, SANDBOX_ID } from '../defaults.ts';
import { orUndefined } from '../errors.ts';
import type { UserIdentity } from '../linux/identity.ts';
import type { TrackedProcess } from '../linux/proc.ts';

/** The start of addresses that no check takes for private. They are only ever used inside a sandbox's own network. */
export const PUBLIC_PREFIX = '11.77';

const SETNS: Readonly<Record<string, number>> = { x64: 308, arm64: 268 };

/**
 * Does what `nsenter ip route add local PREFIX.0.0/16 dev lo` would. An ordinary user's rights in the namespace end
 * with the next program that starts, so one program has to do both.
 */
const SCRIPT = `($setns, $pid, @kinds) = @ARGV;
@spaces = map { open my $space, '<', "/proc/$pid/ns/$_" or die; $space } @kinds;
(stat $spaces[-1])[1] != (stat '/proc/self/ns/net')[1] or die;
syscall(0 + $setns, fileno $_, 0) == 0 or die for @spaces;
$route = pack 'C8 L  S2 C4  S2 L', 2, 16, 0, 0, 255, 3, 254, 2, 0,  8, 1, split(/\\./, '${PUBLIC_PREFIX}.0.0'),  8, 4, 1;
socket S, 16, 3, 0 or die;
send S, pack('L S2 L2', 16 + length $route, 24, 0x605, 1, 0) . $route, 0 or die;
recv S, $answer, 256, 0;
exit(length $answer < 20 || unpack('x16 l', $answer) != 0)`;

/** Makes those addresses local in the network of `owner`, and says whether that worked. */
export async function routePublicPrefix(
  owner: TrackedProcess,
  { privileged, drops }: UserIdentity,
  { cleanup }: LaunchAttempt,
): Promise<boolean> {
  const setns = SETNS[process.arch];
  if (!setns || !owner.isAlive()) return false;
  const argv = [PERL, '-e', SCRIPT, String(setns), String(owner.pid), ...(privileged ? [] : ['user']), 'net'];
  const ids = drops && !privileged && { uid: SANDBOX_ID, gid: SANDBOX_ID };
  const child = orUndefined(() => startChild(argv, { env: {}, cwd: '/', stdio: 'ignore', ...ids }, cleanup));
  if (!child) return false;
  cleanup.add(() => killGroup(child));
  return new Promise((resolve) => child.on('exit', (code) => resolve(code === 0)).on('error', () => resolve(false)));
}
