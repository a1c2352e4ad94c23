import { relative } from 'node:path';
import { PlugproofError, writeAtomic } from '@plugproof/core';
import { plural, usage } from '@plugproof/core/internal';
import type { UpstreamRoute } from '@plugproof/runner';
import type { Context } from '../context.ts';
import { writablePath } from '../paths.ts';
import type { LaunchSettings } from '../settings.ts';
import { Authority } from './authority.ts';
import { type Recorded, readHar } from './read-har.ts';
import { CAPS, type Exchange } from './types.ts';

/** A request whose routes serve one target, or all. */
export interface Routing {
  readonly request: { readonly upstream?: readonly UpstreamRoute[] };
  readonly target?: string;
}

/** What the stand-ins of one run share: the CA, the replies that they give, and the recording that they make. */
export class Traffic {
  readonly recorded: readonly Recorded[];
  readonly values: boolean;
  /** Allowed hosts are reached through the stand-in, where otherwise their TLS runs end to end. */
  readonly readsAllowed: boolean;
  /** Those that the routes and the recording name with a port. */
  readonly endpoints: readonly { readonly host: string; readonly port: number }[];
  readonly #context: Context;
  readonly #recordTo?: string;
  readonly #exchanges: Exchange[] = [];
  #bytesLeft: number = CAPS.recordingBytes;
  #authority?: Authority;

  /** Throws `usage` for what cannot work, before anything is started. */
  constructor(
    launch: LaunchSettings,
    private readonly routings: readonly Routing[],
    readonly secrets: readonly string[],
    context: Context,
  ) {
    const { record, replay, values = false } = launch.traffic;
    const routes = routings.flatMap(({ request }) => request.upstream ?? []);
    checkFlags(
      launch,
      routings.some(({ request }) => request.upstream),
    );
    this.#context = context;
    this.#recordTo = record && writablePath(relative(context.cwd, record), context.cwd, '--record');
    this.recorded = replay ? readHar(replay, relative(context.cwd, replay)) : [];
    this.values = values;
    this.readsAllowed = Boolean(record || replay || values) || routes.length > 0;
    const origins = new Set([...routes, ...this.recorded].map(({ url }) => url.split(/[/?]/, 3).join('/')));
    this.endpoints = [...origins].flatMap((origin) => {
      const [, host, port] = /\/\/(.+):(\d+)$/.exec(origin) ?? [];
      return host ? [{ host: host.toLowerCase(), port: Number(port) }] : [];
    });
  }

  /** The endpoints at which the stand-in listens beside the server. */
  get loopback() {
    return this.endpoints.filter(({ host }) => host === 'localhost' || /^127(?:\.\d+){3}$/.test(host));
  }

  get authority(): Authority {
    this.#authority ??= new Authority();
    return this.#authority;
  }

  routesFor(path: string): UpstreamRoute[] {
    return this.routings.flatMap(({ request, target = path }) => (target === path && request.upstream) || []);
  }

  hasRepliesFor(path: string): boolean {
    return this.routesFor(path).length + this.recorded.length > 0;
  }

  get isRecording(): boolean {
    return this.#recordTo !== undefined;
  }

  /** Whether the recording has room for so many more bytes. */
  readonly take = (bytes: number): boolean => {
    this.#bytesLeft -= bytes;
    return this.#bytesLeft >= 0;
  };

  keep(exchange: Exchange): void {
    if (this.take(exchange.request.body.length)) this.#exchanges.push(exchange);
  }

  /** Writes the file of `--record`, if there is one. Throws `not-written`. */
  async save(): Promise<void> {
    if (this.#recordTo === undefined) return;
    const { cwd, audit, progress } = this.#context;
    const file = relative(cwd, this.#recordTo);
    if (this.#bytesLeft < 0)
      throw new PlugproofError('not-written', `${file}: a reply, or all of them together, passed the limit on size`);
    // An earlier recording is worth more than an empty one.
    if (this.#exchanges.length === 0)
      return progress({ type: 'step', message: `${file} is not written, since no allowed host answered a request` });
    const { harOf } = await import('./write-har.ts');
    writeAtomic(this.#recordTo, harOf(this.#exchanges, this.secrets, this.#context), { label: file });
    audit.record('write', { outcome: 'ok', file });
    progress({ type: 'step', message: `recorded ${plural(this.#exchanges.length, 'request')} in ${file}` });
  }
}

function checkFlags({ traffic: { record, replay }, allowHosts, sandbox }: LaunchSettings, routed: boolean) {
  if (record && replay) throw usage('--record and --replay contradict each other');
  if (record && allowHosts.length === 0)
    throw usage('--record saves the traffic with allowed hosts, and there is none', 'Add --allow-host HOST.');
  const asked = record ? '--record' : replay ? '--replay' : routed && "the request's upstream";
  const backend = sandbox.backend.value;
  // Without a sandbox, requests that were meant for canned replies would go to the real API.
  if (asked && !['auto', 'bubblewrap', 'unshare'].includes(backend))
    throw usage(`${asked} needs the bubblewrap or unshare sandbox, not ${backend}`);
}
