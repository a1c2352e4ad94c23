import type { Backend, LaunchAttempt } from './backends/backend.ts';
import { bubblewrap } from './backends/bubblewrap.ts';
import { docker, podman } from './backends/container.ts';
import { seatbelt } from './backends/seatbelt.ts';
import { custom, none } from './backends/unconfined.ts';
import { unshare } from './backends/unshare.ts';
import { Cleanup } from './cleanup.ts';
import { isEngine } from './containers/engine.ts';
import { blockedTeller } from './egress/blocked.ts';
import { messageOf, SandboxError } from './errors.ts';
import { LimitLog } from './limit-log.ts';
import { Recorder } from './observe/recorder.ts';
import { type LaunchRequest, toRequest } from './request.ts';
import { throwIfAborted } from './start-barrier.ts';
import { supervise } from './supervise.ts';
import type { BackendName, LaunchOptions, Sandboxed } from './types.ts';

const BACKENDS: Record<BackendName, Backend> = { bubblewrap, unshare, docker, podman, seatbelt, custom, none };

const usesNamespaces = (name: BackendName): boolean => name === 'bubblewrap' || name === 'unshare';

export const takesAllowedHosts = (name: BackendName): boolean => usesNamespaces(name) || isEngine(name);

/** The backends that `auto` tries, in order. */
export function candidates(image: string | undefined): BackendName[] {
  if (image === undefined && process.platform === 'linux') return ['bubblewrap', 'unshare', 'docker', 'podman'];
  if (image === undefined && process.platform === 'darwin') return ['seatbelt', 'docker', 'podman'];
  return ['docker', 'podman'];
}

function checkSupport(name: BackendName, { allowed, options }: LaunchRequest): void {
  if (!Object.hasOwn(BACKENDS, name)) {
    throw new SandboxError('invalid-option', `backend must be auto, ${Object.keys(BACKENDS).join(', ')}, not ${name}`);
  }
  if (allowed.length > 0 && !takesAllowedHosts(name)) {
    throw new SandboxError('unsupported', `The ${name} backend cannot limit the network to a list of hosts`, {
      remedy: 'Allow no hosts, or use bubblewrap, unshare, docker or podman.',
    });
  }
  if (options.root && !usesNamespaces(name)) {
    throw new SandboxError('unsupported', `The ${name} backend runs no unpacked image`, {
      remedy: 'Use bubblewrap or unshare on Linux.',
    });
  }
  if (options.image !== undefined && !isEngine(name)) {
    throw new SandboxError('unsupported', `The ${name} backend runs no image`, { remedy: 'Use docker or podman.' });
  }
}

export async function launchOn(name: BackendName, request: LaunchRequest): Promise<Sandboxed> {
  const { signal } = request.options;
  throwIfAborted(signal);
  checkSupport(name, request);
  const cleanup = new Cleanup();
  const attempt: LaunchAttempt = {
    ...request,
    cleanup,
    recorder: new Recorder(cleanup),
    limitLog: new LimitLog(),
    tellBlocked: blockedTeller(request.options.onBlocked),
  };
  try {
    const boundary = await BACKENDS[name](attempt);
    throwIfAborted(signal);
    return supervise(boundary, attempt);
  } catch (error) {
    await cleanup.run();
    throwIfAborted(signal);
    const refusedBySystem = error instanceof Error && 'syscall' in error;
    throw refusedBySystem ? new SandboxError('unavailable', messageOf(error), { cause: error }) : error;
  }
}

async function launchOnFirst(names: readonly BackendName[], request: LaunchRequest): Promise<Sandboxed> {
  const failures: [BackendName, SandboxError][] = [];
  for (const name of names) {
    try {
      return await launchOn(name, request);
    } catch (error) {
      if (!(error instanceof SandboxError) || !['unavailable', 'unsupported', 'not-verified'].includes(error.code)) {
        throw error;
      }
      failures.push([name, error]);
    }
  }
  const codes = failures.map(([, error]) => error.code);
  const unsupported = codes.every((code) => code === 'unsupported');
  const [only, other] = failures;
  if (unsupported && only && !other) throw only[1];
  const reasons = failures.map(([name, error]) => `${name}: ${error.message}`).join('; ');
  const remedy = failures.find(([, error]) => error.remedy)?.[1].remedy;
  const summary = names.length > 1 ? 'No sandbox works here' : 'The sandbox does not work here';
  const code = unsupported ? 'unsupported' : codes.includes('not-verified') ? 'not-verified' : 'unavailable';
  throw new SandboxError(code, `${summary} (${reasons})`, {
    remedy: remedy ?? 'Install bubblewrap, Docker or Podman.',
  });
}

export function launchRequest(request: LaunchRequest): Promise<Sandboxed> {
  const { backend = 'auto', image } = request.options;
  return launchOnFirst(backend === 'auto' ? candidates(image) : [backend], request);
}

/** Starts a command inside a boundary that was checked before its first instruction, or throws a `SandboxError`. */
export async function launch(options: LaunchOptions): Promise<Sandboxed> {
  return launchRequest(toRequest(options));
}
