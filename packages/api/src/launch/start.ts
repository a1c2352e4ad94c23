import { PlugproofError, reasonOf, type SandboxRecord } from '@plugproof/core';
import type { Admitted } from '@plugproof/policy';
import type { Endpoint } from '@plugproof/runtime-probe';
import { launch, type Outcome, SandboxError, type Sandboxed } from '@plugproof/sandbox-launch';
import { describeLaunch } from '../job/unstarted.ts';
import type { Serves } from './http-mode.ts';
import { type Filled, fillVariables, placeCommand, portableFor } from './places.ts';
import type { Planned } from './planning.ts';
import type { Prepared, Ready } from './recipe.ts';
import type { Wanted } from './requests.ts';
import { warmUpRules } from './warm-up.ts';

export interface Ended extends Outcome {
  readonly receipt: SandboxRecord;
}

/** An admitted server, ready to be spoken to. A local one starts a process whenever the endpoint asks for one. */
export interface Started {
  readonly status: 'started';
  readonly endpoint: Endpoint;
  readonly ready?: Ready;
  /** The variables that have no real value. */
  readonly madeUp: readonly string[];
  /** Its first process, once that has started. A remote server has none. */
  first(): Sandboxed | undefined;
  /** Settles when a handshake over stdio has succeeded. */
  readonly answered: Promise<void>;
  portable(text: string): string;
  /** Ends every process. They come back in the order of starting. Safe to call again. */
  stop(): Promise<Ended[]>;
}

const DEFAULT_TIMEOUT_SECONDS = 60;

/** Having to be killed is a finding, so the wait after SIGTERM is long enough for a busy machine. */
const SHUTDOWN = { graceMs: 500, termGraceMs: 5000 };

export const timeoutOf = ({ job }: Planned): number =>
  (job.options.timeout ?? job.config.value.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000;

/** The values of the secrets that a plan grants. */
export function secretsOf({ job, grants }: Planned, names: readonly string[]): Record<string, string> {
  const entries = names.map((name) => [name, grants.headerSecrets[name] ?? job.context.env[name]] as const);
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}

/** All that must not reach a report or a log. */
export const concealedBy = (planned: Planned): string[] => [
  ...Object.values(
    secretsOf(
      planned,
      planned.plan.servers.flatMap(({ secrets }) => secrets),
    ),
  ),
  ...planned.grants.concealed,
];

/** The only way to a running server. Throws `unavailable` when this machine cannot run it. */
export async function startServer(
  admitted: Admitted,
  wanted: Wanted,
  planned: Planned,
  servesInstead?: Serves,
): Promise<Started | Exclude<Prepared, Ready>> {
  const { server } = admitted;
  const filled = fillVariables(server, secretsOf(planned, server.secrets));
  const prepared = await wanted.recipe?.prepare();
  if (!prepared) return remote(admitted, wanted, filled);
  if (prepared.status !== 'staged') return prepared;
  const serves = servesInstead ?? (server.launch.kind === 'remote' ? undefined : server.launch.serves);
  const processes: Promise<Sandboxed>[] = [];
  let first: Sandboxed | undefined;
  const spawn = async () => {
    const starting = spawnConfined(admitted, prepared, filled, planned, serves !== undefined);
    processes.push(starting);
    const process = await starting;
    first ??= process;
    setTimeout(warmUpRules).unref();
    return process;
  };
  const stop = async () => {
    const running = (await Promise.allSettled(processes)).flatMap((result) =>
      result.status === 'fulfilled' ? [result.value] : [],
    );
    return Promise.all(
      running.map(async (process) =>
        auditExit(admitted, { ...(await process.stop(SHUTDOWN)), receipt: process.receipt }, planned),
      ),
    );
  };
  let onAnswer = () => {};
  const answered = new Promise<void>((resolve) => {
    onAnswer = resolve;
  });
  let endpoint: Endpoint = {
    async connect() {
      const process = await spawn();
      const { stdin, stdout, exited } = process;
      const phase = (name: string) => {
        if (name === 'listing') onAnswer();
        return process.phase(name);
      };
      return { stdin, stdout, exited, phase, close: () => process.stop(SHUTDOWN) };
    },
  };
  if (serves) {
    const url = filled.fill(serves.url) ?? serves.url;
    if (!URL.canParse(url))
      return { status: 'unsupported', reason: 'the URL that it serves needs a value; give it with --env' };
    const process = await spawn();
    process.stdout.resume();
    endpoint = {
      url,
      transport: serves.transport,
      exited: process.exited,
      pid: process.pid,
      dial: (port) => process.connect(port),
      phase: (name) => process.phase(name),
    };
  }
  let stopped: Promise<Ended[]> | undefined;
  let portable: ((text: string) => string) | undefined;
  return {
    status: 'started',
    endpoint,
    ready: prepared,
    madeUp: filled.madeUp,
    first: () => first,
    answered,
    portable(text) {
      portable ??= portableFor(prepared, first?.scratch);
      return portable(text);
    },
    stop() {
      stopped ??= stop();
      return stopped;
    },
  };
}

function remote(
  { server }: Admitted,
  { examined }: Wanted,
  { fill, madeUp }: Filled,
): Started | Exclude<Prepared, Ready> {
  if (server.launch.kind !== 'remote') return { status: 'unsupported', reason: 'nothing was staged for it' };
  // A real service is never sent a made-up value.
  const lacking = (text: string) => madeUp.find((name) => text.includes(`<env:${name}>`));
  const { url, headers, transport } = server.launch;
  if (lacking(url)) return { status: 'unsupported', reason: `its URL needs ${lacking(url)}; give it with --env` };
  const sent = Object.entries(headers).flatMap(([name, text]) => {
    const value = lacking(text) ? undefined : fill(text);
    return value === undefined ? [] : [[name, value] as const];
  });
  const endpoint = {
    url: fill(url) ?? url,
    transport: transport === 'ws' ? undefined : transport,
    headers: Object.fromEntries(sent),
    allowHosts: server.network,
    typed: examined.target.origin === 'remote',
  };
  return {
    status: 'started',
    endpoint,
    madeUp: madeUp.filter((name) => Object.values(headers).some((text) => text.includes(`<env:${name}>`))),
    first: () => undefined,
    answered: Promise.resolve(),
    portable: (text) => text,
    stop: async () => [],
  };
}

async function spawnConfined(
  { server, sandbox }: Admitted,
  ready: Ready,
  filled: Filled,
  { job: { context } }: Planned,
  inbound: boolean,
): Promise<Sandboxed> {
  const event = {
    target: server.target,
    server: server.name,
    digest: server.digest,
    command: describeLaunch(server.launch).command,
  };
  let process: Sandboxed;
  try {
    process = await launch({
      ...sandbox,
      command: ready.command,
      withScratch: (scratch) => placeCommand(server, ready, filled, scratch),
      mounts: ready.parts.flatMap((part) => part.mounts),
      allowHosts: server.network,
      inbound,
      hostEnv: context.env,
      signal: context.signal,
    });
  } catch (cause) {
    context.audit.record('launch', { outcome: 'failed', ...event, reason: reasonOf(cause) });
    throw cause instanceof SandboxError ? translate(cause) : cause;
  }
  try {
    context.audit.record('launch', { outcome: 'ok', ...event, sandbox: process.receipt });
  } catch (error) {
    await process.stop({ graceMs: 0 });
    throw error;
  }
  return process;
}

export function translate(cause: SandboxError): PlugproofError {
  const codes: Partial<Record<SandboxError['code'], PlugproofError['code']>> = {
    aborted: 'aborted',
    'invalid-option': 'usage',
    unsupported: 'usage',
    'runtime-undetectable': 'config',
    'runtime-mismatch': 'refused',
  };
  return new PlugproofError(codes[cause.code] ?? 'unavailable', cause.message, { cause, hint: cause.remedy });
}

function auditExit({ server }: Admitted, ended: Ended, { job: { context } }: Planned): Ended {
  const subject = { target: server.target, server: server.name };
  for (const { host, port, phase } of ended.behaviour.network.filter(({ allowed }) => !allowed)) {
    context.audit.record('egress-blocked', { outcome: 'failed', ...subject, host, port, phase });
  }
  context.audit.record('exit', {
    outcome: ended.leftovers.length > 0 ? 'failed' : 'ok',
    ...subject,
    ...ended.exit,
    endedBy: ended.endedBy,
  });
  return ended;
}
