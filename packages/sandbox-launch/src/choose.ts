import { isEngine } from './containers/engine.ts';
import { SandboxError } from './errors.ts';
import { candidates, launchOn, launchRequest, takesAllowedHosts } from './launch.ts';
import { toRequest } from './request.ts';
import type { BackendName, BackendTrial, ChooseOptions, LaunchOptions } from './types.ts';

function trivialCommand(backend: LaunchOptions['backend']): Pick<LaunchOptions, 'command' | 'args'> {
  const onWindowsItself = process.platform === 'win32' && (backend === 'none' || backend === 'custom');
  return onWindowsItself ? { command: process.execPath, args: ['-v'] } : { command: '/bin/sh', args: ['-c', ':'] };
}

/** The backend that `launch` would use with these options, found by launching a trivial command. */
export async function chooseBackend(options: ChooseOptions = {}): Promise<BackendName> {
  const sandboxed = await launchRequest(toRequest({ ...options, ...trivialCommand(options.backend), observe: false }));
  await sandboxed.stop();
  return sandboxed.receipt.backend;
}

async function tryBackend(backend: BackendName, { image, ...options }: TrialOptions): Promise<BackendTrial> {
  const request = toRequest({ ...options, ...trivialCommand(backend), ...(isEngine(backend) && { image }) });
  try {
    const sandboxed = await launchOn(backend, { ...request, pull: false });
    const { behaviour } = await sandboxed.stop();
    const { checks, limits } = sandboxed.receipt;
    return { backend, works: true, checks, limits, observes: behaviour.channels, egress: takesAllowedHosts(backend) };
  } catch (error) {
    if (!(error instanceof SandboxError) || error.code === 'aborted') throw error;
    return { backend, works: false, reason: error.message, ...(error.remedy && { remedy: error.remedy }) };
  }
}

type TrialOptions = Pick<ChooseOptions, 'image' | 'hostEnv' | 'signal'>;

/** Launches a trivial command on each backend of this platform, in the order of `auto`. Downloads no image. */
export function tryBackends(options: TrialOptions = {}): Promise<BackendTrial[]> {
  return Promise.all(candidates(undefined).map((backend) => tryBackend(backend, options)));
}
