// A connection to an address has no look-up to give it away. But the sandbox's own kernel answers it with a reset, and
// a raw socket there is shown a copy. No process inside may open such a socket, so none can forge or hide one.

import { SocketAddress } from 'node:net';
import { createInterface } from 'node:readline';
import type { Cleanup } from '../cleanup.ts';
import { SANDBOX_ID } from '../defaults.ts';
import type { UserIdentity } from '../linux/identity.ts';
import { startInNetwork } from '../linux/join-network.ts';
import { localForTcp, SEND_ORDERS } from '../linux/netlink.ts';
import type { TrackedProcess } from '../linux/proc.ts';

export type OnRefusal = (address: string, port: number) => void;

/**
 * Perl that prints an empty line once it watches, then each refusal's address and port in hex, until its input ends.
 * The kernel's filter passes only the answer to a closed port: RST and ACK, with sequence number 0. `$at` is where
 * TCP starts in a packet.
 */
export const watchRefusalsScript = (): string => `${SEND_ORDERS}
sub watch {
  my ($family, $at, $from, $size, @orders) = @_;
  socket my $raw, $family, 3, 6 or return;
  my $filter = pack '(S C2 L)*', 0x30, 0, 0, $at + 13,  0x15, 0, 3, 0x14,  0x20, 0, 0, $at + 4,  0x15, 0, 1, 0,  6, 0, 0, 64,  6, 0, 0, 0;
  setsockopt $raw, 1, 26, pack('S x![P] P', 6, $filter) or return;
  order(@orders);
  push @watched, [$raw, $at, $from, $size];
}
watch(2, 20, 4, 4, qw(${localForTcp(4).join(' ')}));
watch(10, 0, 8, 16, qw(${localForTcp(6).join(' ')}));
$< = $> = ${SANDBOX_ID} unless $>;
vec($all, $_, 1) = 1 for 0, map { fileno $$_[0] } @watched;
syswrite STDOUT, "\\n";
while (select($ready = $all, undef, undef, undef) > 0 && !vec $ready, 0, 1) {
  for (grep { vec $ready, fileno $$_[0], 1 } @watched) {
    my ($raw, $at, $from, $size) = @$_;
    my $sender = recv $raw, my $packet, 64, 0x40 or next;
    syswrite STDOUT, unpack('H*', substr($sender, $from, $size) . substr($packet, $at, 2)) . "\\n";
  }
}`;

/** Reads one line of that script's. */
export function readRefusal(line: string, onRefusal: OnRefusal): void {
  const [, hex, port = ''] = /^([\da-f]{8}|[\da-f]{32})([\da-f]{4})$/.exec(line) ?? [];
  if (!hex) return;
  const address =
    hex.length === 8
      ? Buffer.from(hex, 'hex').join('.')
      : new SocketAddress({ address: hex.replace(/.{4}(?=.)/g, '$&:'), family: 'ipv6' }).address;
  onRefusal(address, parseInt(port, 16));
}

/** Watches the network of `owner`. Resolves once it does, or once it is clear that this machine cannot. */
export async function watchRefusals(
  owner: TrackedProcess,
  identity: UserIdentity,
  cleanup: Cleanup,
  onRefusal: OnRefusal,
): Promise<void> {
  const child = startInNetwork(watchRefusalsScript(), owner, identity, cleanup, ['pipe', 'pipe', 'ignore']);
  if (!child?.stdout) return;
  const lines = createInterface(child.stdout).on('line', (line) => readRefusal(line, onRefusal));
  await new Promise((resolve) => {
    lines.once('line', resolve).on('error', resolve);
    child.on('exit', resolve).on('error', resolve);
  });
}
