import type { StdioOptions } from 'node:child_process';
import type { Server, Socket } from 'node:net';
import type { LaunchAttempt } from '../backends/backend.ts';
import { killGroup, startChild } from '../children.ts';
import { SANDBOX_ID, SYSTEM_PATH } from '../defaults.ts';
import { SandboxError } from '../errors.ts';
import type { UserIdentity } from './identity.ts';

/** Makes sockets and hands them over. It never reads from one, so nothing that the sandbox sends reaches it. */
const SCRIPT = `
const net = require('node:net');
process.on('disconnect', () => process.exit());
process.on('message', ({ id, listen, host, port }) => {
  const fail = (error) => process.send({ id, code: error.code });
  if (!listen) {
    const socket = new net.Socket().pause().on('error', fail);
    return socket.connect({ host, port }, () => process.send({ id }, socket));
  }
  const add = () => require('node:child_process').spawnSync('ip', ['address', 'add', host, 'dev', 'lo']);
  if (!/^(127\\.|::1$)/.test(host) && add().error) return fail({ code: 'the ip program (iproute2) is missing' });
  const server = net.createServer().on('error', fail);
  server.listen({ host, port }, () => process.send({ id }, server, () => server.close()));
});`;

/** A socket belongs to the network that it was made in. A helper joins the sandbox's network, and only that. */
export class SocketMaker {
  readonly #helper;
  readonly #waiting = new Map<number, (code: string | undefined, handle?: unknown) => void>();
  #nextId = 0;

  /** `owner` is a process in the user namespace that owns the network. */
  constructor(owner: number, identity: UserIdentity, { machine, cleanup }: LaunchAttempt) {
    const nsenter = machine.tool('nsenter', SYSTEM_PATH.split(':'));
    if (!nsenter) throw new SandboxError('unavailable', 'nsenter is not installed', { remedy: 'Install util-linux.' });
    const user = identity.privileged ? [] : ['--user', '--preserve-credentials'];
    const argv = [nsenter, '--target', String(owner), ...user, '--net', process.execPath, '-e', SCRIPT];
    const ids = identity.drops && !identity.privileged && { uid: SANDBOX_ID, gid: SANDBOX_ID };
    const stdio: StdioOptions = ['ignore', 'ignore', 'ignore', 'ipc'];
    this.#helper = startChild(argv, { env: { PATH: SYSTEM_PATH }, cwd: '/', stdio, ...ids }, cleanup);
    this.#helper.on('message', ({ id, code }: { id: number; code?: string }, handle) =>
      this.#waiting.get(id)?.(code, handle),
    );
    new Promise((resolve) => this.#helper.on('exit', resolve).on('error', resolve)).then(() => {
      for (const answer of this.#waiting.values()) answer("the sandbox's network could not be entered");
    });
    cleanup.add(() => this.close());
  }

  listen(host: string, port: number): Promise<Server> {
    return this.#make({ listen: true, host, port });
  }

  connect(host: string, port: number): Promise<Socket> {
    return this.#make({ listen: false, host, port });
  }

  close(): Promise<void> {
    return killGroup(this.#helper);
  }

  #make<T>(order: { listen: boolean; host: string; port: number }): Promise<T> {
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
