import { posix } from 'node:path';
import type { Finding } from '@plugproof/core';
import type { RenderOptions } from '../options.ts';

/** The file that carries a finding on GitHub, from the repository's root. */
export function repositoryPath(
  { file, target }: Finding,
  { anchors, pathPrefix = '' }: RenderOptions,
): string | undefined {
  const path = file ?? anchors?.get(target);
  return path && posix.join(pathPrefix, path);
}
