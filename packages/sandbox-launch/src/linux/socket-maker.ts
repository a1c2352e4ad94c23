import type { StdioOptions } from 'node:child_process';
import type { Socket as UdpSocket } from 'node:dgram';
import type { Server, Socket } from 'node:net';
import type { LaunchAttempt } from '../backends/backend.ts';
import { killGroup, startChild } from '../children.ts';
import { PERL, SANDBOX_ID, SYSTEM_PATH } from '../defaults.ts';
import { orUndefined, SandboxError } from '../errors.ts';
import { isExecutable } from '../machine/paths.ts';
import type { UserIdentity } from './identity.ts';
import { readProc } from './proc.ts';

/** Makes sockets and hands them over. It never reads from one, so nothing that the sandbox sends reaches it. */
const SCRIPT = `
const net = require('node:net');
process.on('disconnect', () => process.exit());
const dns = process.argv[1];
if (dns) {
  const socket = require('node:dgram').createSocket('udp4').on('error', () => process.send({ id: 'dns' }));
  const place = dns === 'bind' ? { address: '127.0.0.1', port: 53 } : { fd: Number(dns) };
  socket.bind(place, () => process.send({ id: 'dns' }, socket, () => socket.close()));
}
process.on('message', ({ id, listen, host, port, isLocal }) => {
  const fail = (error) => process.send({ id, code: error.code });
  if (!listen) {
    const socket = new net.Socket().pause().on('error', fail);
    return socket.connect({ host, port }, () => process.send({ id }, socket));
  }
  const add = () => require('node:child_process').spawnSync('ip', ['address', 'add', host, 'dev', 'lo']);
  if (!isLocal && add().error) return fail({ code: 'the ip program (iproute2) is missing' });
  const server = net.createServer().on('error', fail);
  server.listen({ host, port }, () => process.send({ id }, server, () => server.close()));
});`;

/**
 * The DNS port must be open before the command starts, yet most commands never look up a name, and Node takes ten times
 * as long to start as Perl. So Perl opens the port, says so, and becomes the helper when a query or an order arrives.
 */
const WAITER = `$^F = 99;
socket(S, 2, 2, 0) && bind(S, pack('S n C4 x8', 2, 53, 127, 0, 0, 1)) or exec @ARGV, 'bind';
syswrite STDOUT, 1;
vec($ready, $_, 1) = 1 for $ENV{NODE_CHANNEL_FD}, fileno S;
select $ready, undef, undef, undef;
exec @ARGV, fileno S`;

type Id = number | 'dns';

/** A socket belongs to the network that it was made in. A helper joins the sandbox's network, and only that. */
export class SocketMaker {
  /** Resolves once the DNS port is open, or cannot be. */
  readonly hasDnsPort: Promise<boolean>;
  readonly #helper;
  readonly #waiting = new Map<Id, (code: string | undefined, handle?: unknown) => void>();
  #nextId = 0;
  #released = false;

  /** `owner` is a process in the user namespace that owns the network. `onDns` gets the socket of 127.0.0.1:53. */
  constructor(
    owner: number,
    identity: UserIdentity,
    { machine, cleanup }: LaunchAttempt,
    onDns?: (socket: UdpSocket) => void,
  ) {
    const nsenter = machine.tool('nsenter', SYSTEM_PATH.split(':'));
    if (!nsenter) throw new SandboxError('unavailable', 'nsenter is not installed', { remedy: 'Install util-linux.' });
    const user = identity.privileged ? [] : ['--user', '--preserve-credentials'];
    const node = [process.execPath, '-e', SCRIPT];
    const helper = !onDns ? node : isExecutable(PERL) ? [PERL, '-e', WAITER, ...node] : [...node, 'bind'];
    const argv = [nsenter, '--target', String(owner), ...user, '--net', ...helper];
    const ids = identity.drops && !identity.privileged && { uid: SANDBOX_ID, gid: SANDBOX_ID };
    const stdio: StdioOptions = ['ignore', 'pipe', 'ignore', 'ipc'];
    this.#helper = startChild(argv, { env: { PATH: SYSTEM_PATH }, cwd: '/', stdio, ...ids }, cleanup);
    this.#helper.on('message', ({ id, code }: { id: Id; code?: string }, handle) =>
      this.#waiting.get(id)?.(code, handle),
    );
    new Promise((resolve) => this.#helper.on('exit', resolve).on('error', resolve)).then(() => {
      for (const answer of this.#waiting.values()) answer("the sandbox's network could not be entered");
    });
    let dns: UdpSocket | undefined;
    this.hasDnsPort = new Promise((resolve) => {
      if (!onDns) return resolve(false);
      this.#helper.stdout?.on('data', () => resolve(true));
      this.#waiting.set('dns', (_, handle) => {
        this.#waiting.delete('dns');
        dns = handle as UdpSocket | undefined;
        if (dns) onDns(dns.on('error', () => {}).unref());
        resolve(dns !== undefined);
        if (this.#released) this.close();
      });
    });
    cleanup.add(() => this.close().then(() => orUndefined(() => dns?.close())));
  }

  /** Whether a query has woken the waiter, and the helper has yet to hand over the socket that it lies in. */
  get isWaking(): boolean {
    return this.#waiting.has('dns') && !readProc(`/proc/${this.#helper.pid}/stat`)?.includes('(perl) S');
  }

  /** An address that is not local yet is added to the sandbox's network. */
  listen(host: string, port: number, isLocal = /^(127\.|::1$)/.test(host)): Promise<Server> {
    return this.#make({ listen: true, host, port, isLocal });
  }

  connect(host: string, port: number): Promise<Socket> {
    return this.#make({ listen: false, host, port });
  }

  /** Ends the helper, but not before it has handed over the DNS port. */
  release(): void {
    this.#released = true;
    if (!this.#waiting.has('dns')) this.close();
  }

  close(): Promise<void> {
    return killGroup(this.#helper);
  }

  #make<T>(order: { listen: boolean; host: string; port: number; isLocal?: boolean }): Promise<T> {
    const id = this.#nextId++;
    return new Promise((resolve, reject) => {
      const answer = (code = 'ECONNRESET', handle?: unknown) => {
        this.#waiting.delete(id);
        if (handle) return resolve(handle as T);
        const syscall = order.listen ? 'listen' : 'connect';
        reject(Object.assign(new Error(`${syscall} ${order.host}:${order.port}: ${code}`), { code, syscall }));
      };
      this.#waiting.set(id, answer);
      this.#helper.send({ id, ...order }, (error) => error && answer('EPIPE'));
    });
  }
}
