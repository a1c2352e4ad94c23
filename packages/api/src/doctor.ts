import { fromSandboxError } from '@plugproof/engine/internal';
import {
  type BackendName,
  type BackendTrial,
  detectSurroundings,
  type Surroundings,
  tryBackends,
} from '@plugproof/sandbox-launch';
import { type CommonOptions, withContext } from './context.ts';

export interface DoctorOptions {
  /** The image to try the container backends with. None is ever downloaded. */
  readonly image?: string;
}

export interface DoctorReport {
  readonly formatVersion: 1;
  readonly version: string;
  readonly node: string;
  readonly platform: string;
  /** What plugproof itself runs inside. */
  readonly surroundings: Surroundings;
  readonly backends: readonly BackendTrial[];
  /** What `auto` takes; absent when no backend works. */
  readonly auto?: BackendName;
}

export const doctor = (options: DoctorOptions & CommonOptions = {}): Promise<DoctorReport> =>
  withContext('doctor', options, async ({ env, signal, progress, version }) => {
    progress({ type: 'step', message: 'trying each sandbox' });
    const backends = await tryBackends({ image: options.image, hostEnv: env, signal }).catch((error: unknown) => {
      throw fromSandboxError(error);
    });
    return {
      formatVersion: 1,
      version,
      node: process.version,
      platform: `${process.platform}-${process.arch}`,
      surroundings: detectSurroundings(),
      backends,
      auto: backends.find(({ works }) => works)?.backend,
    };
  });
