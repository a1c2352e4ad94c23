import type { ArtifactContext } from '../../types.ts';
import type { Platform } from '../ecosystem.ts';

export type InstallContext = ArtifactContext & { readonly platform?: Platform };
