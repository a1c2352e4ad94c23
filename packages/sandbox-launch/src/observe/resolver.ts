import { chmodSync, closeSync, openSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { endianness } from 'node:os';
import { join } from 'node:path';
import type { LaunchAttempt } from '../backends/backend.ts';
import type { SandboxNetwork } from '../egress/network.ts';
import type { TempFolder } from '../machine/temp-folder.ts';

/** Where glibc asks its cache daemon, before it tries any file or DNS server. */
export const RESOLVER_SOCKET = '/var/run/nscd/socket';

const [BY_NAME, BY_NAME_6, BY_ADDRESS, BY_ADDRESS_6, ADDRESS_INFO] = [4, 5, 6, 7, 14];
const [VERSION, AF_INET, HOST_NOT_FOUND] = [2, 2, 1];
const HEADER = 12;
const MAX_KEY = 1024;

const words = (...values: number[]) => Buffer.from(new Int32Array(values).buffer);

function reply(type: number, name: string, address: string | undefined): Buffer {
  if (!address)
    return type === ADDRESS_INFO
      ? words(VERSION, 0, 0, 0, 0, HOST_NOT_FOUND)
      : words(VERSION, 0, 0, 0, -1, -1, 0, HOST_NOT_FOUND);
  const [bytes, text] = [Buffer.from(address.split('.').map(Number)), Buffer.from(`${name}\0`)];
  return type === ADDRESS_INFO
    ? Buffer.concat([words(VERSION, 1, 1, 4, text.length, 0), bytes, Buffer.of(AF_INET), text])
    : Buffer.concat([words(VERSION, 1, text.length, 0, AF_INET, 4, 1, 0), text, bytes]);
}

async function answer(type: number, key: Buffer, network: SandboxNetwork): Promise<Buffer | undefined> {
  // Refusing any question about hosts would make glibc stop asking.
  if (type === BY_ADDRESS || type === BY_ADDRESS_6) {
    const address = key.join('.');
    return reply(type, 'localhost', address === '127.0.0.1' ? address : undefined);
  }
  if (type !== BY_NAME && type !== BY_NAME_6 && type !== ADDRESS_INFO) return undefined;
  const name = key
    .toString()
    .replace(/\.?\0.*/s, '')
    .toLowerCase();
  const address = name ? await network.lookUp(name) : undefined;
  return reply(type, name, type === BY_NAME_6 ? undefined : address);
}

/** Answers host look-ups from our own process, so that names are seen with no DNS server inside. Returns the socket. */
export function serveResolver(temp: TempFolder, network: SandboxNetwork, attempt: LaunchAttempt): string {
  const open = new Set<Socket>();
  const server = createServer((socket) => {
    let request = Buffer.alloc(0);
    open.add(socket.on('close', () => open.delete(socket)).on('error', () => {}));
    socket.on('data', async (chunk: Buffer) => {
      request = Buffer.concat([request, chunk]);
      if (request.length < HEADER) return;
      const [type = 0, length = 0] = [4, 8].map((at) => request[`readUInt32${endianness()}`](at));
      if (length <= MAX_KEY && request.length < HEADER + length) return;
      socket.pause();
      const response = length <= MAX_KEY && (await answer(type, request.subarray(HEADER, HEADER + length), network));
      if (response) socket.write(response);
      socket.destroySoon();
    });
  });
  server.maxConnections = 256;
  // A socket's path may have 107 bytes, and the folder's own may be longer.
  const folder = openSync(temp.path, 'r');
  server.on('error', () => {}).listen({ path: `/proc/self/fd/${folder}/resolver`, exclusive: true });
  attempt.cleanup.add(() => {
    server.close();
    closeSync(folder);
    for (const socket of open) socket.destroy();
  });
  const path = join(temp.path, 'resolver');
  chmodSync(path, 0o666);
  if (attempt.observe) attempt.recorder.channels.network = 'partial';
  return path;
}
