import { posix } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { packagesOf } from '../versions/packages.ts';
import { readVersions } from '../versions/read.ts';
import { isStamped } from '../versions/site.ts';
import { changesets } from './changesets.ts';
import { releasePlease } from './release-please.ts';
import { semanticRelease } from './semantic-release.ts';
import type { Releasable, ReleaseTool, ToolFolder } from './tool.ts';

export const releaseToolsIn = (folder: ToolFolder): ReleaseTool[] =>
  [changesets, releasePlease, semanticRelease].flatMap((read) => read(folder) ?? []);

export const toolFolderOf = (files: Snapshot): ToolFolder => ({
  list: (folder) => files.list(folder) ?? [],
  text: (file) => textOf(files, file),
});

/** `dir` is the target's folder, as the tool sees it. */
export function releasable(target: Target, dir = target.dir): Releasable {
  const name = target.packageJson?.name;
  const file = target.readings.find(({ version }) => version)?.version?.at.file;
  const npmName = typeof name === 'string' ? name : undefined;
  return { dir, npmName, versionFile: file && posix.join(dir, file), blank: hasBlankVersion(target) };
}

/** Whether what is published has no version until a release job gives it one. */
export function hasBlankVersion(target: Target): boolean {
  const own = packagesOf(target).find(({ tooling }) => !tooling)?.site;
  if (own) return isStamped(own.version);
  const { source, places = [] } = readVersions(target);
  return !source && places.some(({ version }) => version === target.version && isStamped(version));
}
