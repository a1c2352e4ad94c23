// An engine may run in a virtual machine, where no socket of ours can listen. So a second container, which has no
// network either, listens on the allowed endpoints and passes each connection to us over its standard streams. The
// command's container shares its loopback interface and nothing else.

import type { LaunchAttempt } from '../backends/backend.ts';
import { DEFAULT_IMAGE, SANDBOX_ID } from '../defaults.ts';
import type { SandboxNetwork } from '../egress/network.ts';
import { readRefusal, watchRefusalsScript } from '../egress/refusals.ts';
import { SandboxError } from '../errors.ts';
import { requireAll } from '../linux/checks.ts';
import { addAddress, SEND_ORDERS } from '../linux/netlink.ts';
import { type StartBarrier, throwIfAborted } from '../start-barrier.ts';
import type { Limits } from '../types.ts';
import { within } from '../wait.ts';
import { linkToRelay } from './relay-link.ts';
import { RELAY_PROGRAM, type RelaySettings } from './relay-program.ts';
import { type ContainerSpec, type NetworkOwner, relayArguments } from './run-arguments.ts';
import { type Container, startContainer } from './start.ts';

const LIMITS: Limits = { memoryBytes: 256 * 1024 * 1024, processes: 64, scratchBytes: 1024 * 1024, cpus: 1 };
const START_MS = 120_000;

export interface Relay extends NetworkOwner {
  /** Resolves should it end before the launch is cleaned up. */
  readonly lost: Promise<void>;
}

type Place = Pick<Container, 'engine' | 'spec' | 'temp'>;

/** Node can neither add an address to an interface nor open a raw socket. */
async function perlFor({ book }: SandboxNetwork, watches: boolean): Promise<string | undefined> {
  const added = book.endpoints.map(({ address }) => address).filter((address) => !/^(127\.|::1$)/.test(address));
  if (added.length === 0 && !watches) return undefined;
  const { default: ipaddr } = await import('ipaddr.js');
  const orders = [...new Set(added)].map((address) => `order('${addAddress(ipaddr.parse(address).toByteArray())}');`);
  return orders.join('') + (watches ? watchRefusalsScript() : SEND_ORDERS);
}

/** Joins the relay's streams to the sandbox's network, and waits until it listens. */
async function link(client: StartBarrier, network: SandboxNetwork, signal: AbortSignal | undefined): Promise<void> {
  let isReady = false;
  let wake = () => {};
  const woken = new Promise<void>((resolve) => {
    wake = resolve;
  });
  linkToRelay(client.stdin, client.stdout, {
    ready() {
      isReady = true;
      wake();
    },
    connection: (place, connection) => network.relayFrom(place, connection),
    query: (packet) => network.answer(packet),
    refusal: (line) => readRefusal(line, (address, port) => network.refused(address, port)),
  });
  client.exited.then(() => within(1000, client.stderrClosed)).then(wake);
  signal?.addEventListener('abort', wake);
  if (!signal?.aborted) await within(START_MS, woken);
  signal?.removeEventListener('abort', wake);
  throwIfAborted(signal);
  if (isReady) return;
  const said = client.stderr.read().head.trim().replaceAll('\n', ' ').slice(0, 600);
  throw new SandboxError('unavailable', said || 'it ended during set-up');
}

async function start({ engine, spec: main, temp }: Place, network: SandboxNetwork, attempt: LaunchAttempt) {
  const { machine, options, allowed, cleanup } = attempt;
  // It starts with a few privileges, so it never runs an image that the tested party may have chosen.
  const image = machine.env.PLUGPROOF_RELAY_IMAGE || DEFAULT_IMAGE;
  if (!/^\w\S*$/.test(image)) throw new SandboxError('invalid-option', 'PLUGPROOF_RELAY_IMAGE must name an image');
  const name = `${main.name}-relay`;
  const spec: ContainerSpec = { ...main, name, image, user: '0:0', limits: LIMITS, writable: [], binds: [] };
  const watches = options.onBlocked !== undefined;
  const { endpoints } = network.book;
  const settings: RelaySettings = { endpoints, perl: await perlFor(network, watches), user: SANDBOX_ID };
  const flags = [
    ...[
      'NET_BIND_SERVICE',
      'SETUID',
      'SETGID',
      ...(settings.perl ? ['NET_ADMIN'] : []),
      ...(watches ? ['NET_RAW'] : []),
    ].map((capability) => `--cap-add=${capability}`),
    // An engine may switch IPv6 off in a container with no network.
    ...(endpoints.some(({ address }) => address.includes(':')) ? ['--sysctl=net.ipv6.conf.all.disable_ipv6=0'] : []),
  ];
  // Being told of blocked attempts is not worth a download of its own.
  const pull = attempt.pull && (allowed.length > 0 || image === main.image);
  const ownAttempt = { ...attempt, pull, options: { ...options, imageArchive: undefined } };
  const client = await startContainer({ engine, spec, temp }, ownAttempt, async (workarounds, attach) => {
    const started = attach(relayArguments(spec, workarounds, flags, ['-e', RELAY_PROGRAM, JSON.stringify(settings)]));
    await link(started, network, options.signal);
    return started;
  });
  let isWanted = true;
  cleanup.add(() => {
    isWanted = false;
  });
  const [inspection] = await engine.inspect(name);
  requireAll([['engine reports no network for the relay', inspection?.HostConfig?.NetworkMode === 'none']]);
  const lost = new Promise<void>((resolve) => client.stdout.on('close', () => isWanted && resolve()));
  return { id: inspection?.Id ?? name, lost };
}

/** Undefined when none is needed, or when it would only tell of blocked attempts and cannot start. */
export async function startRelay(
  place: Place,
  network: SandboxNetwork,
  attempt: LaunchAttempt,
): Promise<Relay | undefined> {
  const isRequired = attempt.allowed.length > 0;
  if (!isRequired && !attempt.options.onBlocked) return undefined;
  try {
    return await start(place, network, attempt);
  } catch (error) {
    if (!(error instanceof SandboxError) || error.code !== 'unavailable') throw error;
    if (!isRequired) return undefined;
    throw new SandboxError('unavailable', `the relay for allowed hosts did not start: ${error.message}`, {
      remedy: error.remedy ?? 'PLUGPROOF_RELAY_IMAGE can name another image for it, with `node` and `perl`.',
    });
  }
}
