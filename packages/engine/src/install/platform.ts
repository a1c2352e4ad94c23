import type { Platform } from '@plugproof/artifact/internal';
import { SandboxError } from '@plugproof/sandbox-launch';
import { commandPlatform } from '@plugproof/sandbox-launch/internal';
import type { Context } from '../context.ts';
import type { LaunchSettings } from '../settings.ts';

/** The system that installed code will run on, which in a container is not this machine's. */
export async function sandboxPlatform(
  { sandbox: { backend, image }, allowHosts }: LaunchSettings,
  { env, signal }: Context,
): Promise<Platform | undefined> {
  // Installing comes before approval, and until then an image that a file names must not be run. Its name must do.
  if (image?.from === 'file')
    return { os: 'linux', cpu: process.arch, libc: /alpine|musl/.test(image.value) ? 'musl' : 'glibc' };
  try {
    return await commandPlatform({
      backend: backend.value,
      image: image?.value,
      allowHosts: allowHosts.map(({ value }) => value),
      hostEnv: env,
      signal,
    });
  } catch (error) {
    // The launch will say why there is no sandbox.
    if (error instanceof SandboxError) return undefined;
    throw error;
  }
}
