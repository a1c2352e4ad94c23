import { SocketAddress } from 'node:net';
import { endianness } from 'node:os';
import { readProc } from '../linux/proc.ts';

export interface Listener {
  readonly address: string;
  readonly port: number;
  readonly protocol: 'tcp' | 'udp';
}

/** The kernel's numbers for a TCP socket that listens, and a UDP socket that takes packets from anyone. */
const STATES = { tcp: '0A', udp: '07' } as const;

function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  if (bytes.length === 4) return bytes.join('.');
  const full = bytes.toString('hex').replace(/.{4}(?=.)/g, '$&:');
  return new SocketAddress({ address: full, family: 'ipv6' }).address.replace(/^::ffff:(?=\d+\.)/, '');
}

/** What listens now in the network of this process, which must be a network of its own. `servesDns`: one UDP socket there is ours. */
export function listenersOf(pid: number, servesDns = false): Listener[] {
  const read = (name: string) => readProc(`/proc/${pid}/net/${name}`) ?? '';
  // Reading a table walks the sockets of the whole machine, so the counts are looked at first.
  const counts = read('sockstat') + read('sockstat6');
  return Array.from(counts.matchAll(/^((TCP|UDP)6?): inuse (\d+)/gm)).flatMap(([, table = '', name, count]) => {
    if (Number(count) <= Number(servesDns && table === 'UDP')) return [];
    const protocol = name === 'TCP' ? 'tcp' : 'udp';
    const rows = read(table.toLowerCase()).matchAll(
      new RegExp(`^ *\\d+: (\\w+):(\\w{4}) \\S+ ${STATES[protocol]} `, 'gm'),
    );
    return Array.from(rows, ([, address = '', port = '']) => ({
      address: addressOf(address),
      port: parseInt(port, 16),
      protocol,
    }));
  });
}
