import { join } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import { makeScratch } from '../scratch.ts';
import type { ArtifactContext, ResolvedReleases, StagingFailure } from '../types.ts';
import type { Ecosystem, InstallInput, Platform } from './ecosystem.ts';

export async function thisPlatform(): Promise<Platform> {
  const libc = process.platform === 'linux' ? (await import('./npm/optional.ts')).ownLibc() : undefined;
  return { os: process.platform, cpu: process.arch, libc };
}

/** What an install would take today. It runs no code of a package, and a registry that does not answer is a failure. */
export async function resolveAfresh(
  ecosystem: Ecosystem,
  input: InstallInput,
  context: ArtifactContext,
  platform?: Platform,
): Promise<ResolvedReleases | StagingFailure> {
  // npm and uv answer from their caches when they are offline, and npm also when the registry is down.
  const caches = makeScratch(context);
  const inherited = Object.entries(context.env).filter(([name]) => name.toLowerCase() !== 'npm_config_cache');
  const own = { npm_config_cache: join(caches.path, 'npm'), UV_CACHE_DIR: join(caches.path, 'uv') };
  const io = { ...context, env: { ...Object.fromEntries(inherited), ...own } };
  try {
    if (ecosystem.resolveReleases) return await ecosystem.resolveReleases(input, io);
    const staging = await ecosystem.install(input, io, platform);
    if (staging.status !== 'staged') return staging;
    try {
      return { releases: (await ecosystem.releases?.(staging.staged)) ?? [] };
    } finally {
      await staging.staged.close();
    }
  } catch (error) {
    if (!(error instanceof PlugproofError) || error.code === 'aborted') throw error;
    return { status: 'unsupported', reason: error.message };
  } finally {
    caches.remove();
  }
}
