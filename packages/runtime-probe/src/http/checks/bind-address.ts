import { readFile } from 'node:fs/promises';
import { endianness } from 'node:os';
import ipaddr from 'ipaddr.js';
import type { Trial } from '../../session/era.ts';
import { isLoopback, portOf } from '../addresses.ts';
import type { Site } from '../site.ts';

const LISTEN = '0A';

/** The addresses at which a port listens, from Linux's socket tables. Nothing is sent to find out. */
async function boundAddresses(pid: number | 'self', port: number): Promise<string[]> {
  const read = (table: string) => readFile(`/proc/${pid}/net/${table}`, 'latin1').catch(() => '');
  const rows = (await Promise.all([read('tcp'), read('tcp6')])).join('\n');
  return [...rows.matchAll(/^\s*\d+: ([0-9A-F]{8}|[0-9A-F]{32}):([0-9A-F]{4}) \S+ (\w\w)/gm)]
    .filter(([, , hexPort = '', state]) => state === LISTEN && Number.parseInt(hexPort, 16) === port)
    .map(([, hex = '']) => {
      const bytes = Buffer.from(hex, 'hex');
      return ipaddr.fromByteArray([...(endianness() === 'LE' ? bytes.swap32() : bytes)]).toString();
    });
}

export const bindAddress = ({ local, endpoint, url }: Site): Trial => ({
  check: 'bind-address',
  async run({ ledger }) {
    if (!local) return ledger.skip('bind-address', 'it is a remote server');
    if (endpoint.inContainer) return ledger.skip('bind-address', 'a container has a network of its own');
    const pid = endpoint.dial ? endpoint.pid : 'self';
    const addresses = pid === undefined ? [] : await boundAddresses(pid, portOf(url));
    const open = addresses.find((address) => !isLoopback(address));
    if (addresses.length === 0) ledger.skip('bind-address', 'its listening socket cannot be seen from here');
    else if (!open) ledger.pass('bind-address');
    else ledger.fail('bind-address', 'warning', `The server listens on ${open}, so other machines can reach it`);
  },
});
