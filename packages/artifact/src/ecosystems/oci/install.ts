import { isAbsolute, join } from 'node:path';
import { PlugproofError, sha256 } from '@plugproof/core';
import type { LockedCode } from '@plugproof/core/internal';
import { broken, inFolder, inScratch, type Prepared } from '../../stage/staging.ts';
import type { ArtifactContext, CodeLock, Staging, StagingFailure } from '../../types.ts';
import type { InstallInput, LockedPlace } from '../ecosystem.ts';
import { configBytes, configDocument } from './config.ts';
import { ownPlatform, platformOf } from './manifest.ts';
import type { Origin } from './origin.ts';
import { describeLocked, infoOf, naming, openOrigin, resolveImage } from './resolve.ts';
import { makeRoot, restrictionsOn } from './root.ts';
import { saveImage } from './save.ts';
import type { LockedImage } from './types.ts';

export async function install(input: InstallInput, io: ArtifactContext): Promise<Staging> {
  const label = 'specs' in input ? (input.specs[0] ?? '') : input.source.label;
  const resolveAndInstall = async () => {
    const image = 'specs' in input ? (await resolveImage(label, io)).info : input.source.image;
    if (!image) throw new Error(`${label} is no image`);
    return installImage(image.locked, forThisMachine(io));
  };
  return resolveAndInstall().catch(naming(label)).catch(failureOf);
}

export async function installFromLock(
  { name, packages }: LockedCode,
  { folder }: LockedPlace,
  io: ArtifactContext,
): Promise<Staging> {
  const digest = String(packages[name]?.version);
  if (!/^sha256:[0-9a-f]{64}$/.test(digest)) return broken('bad-lockfile', `it has no digest for ${name}`);
  const from = isAbsolute(name) ? { path: name } : { repository: name };
  return installImage({ from, digest }, forThisMachine(io), folder).catch(naming(name)).catch(failureOf);
}

function lockImage({ from, digest }: LockedImage): CodeLock {
  const name = 'path' in from ? from.path : from.repository;
  return { code: { ecosystem: 'oci', name, packages: { [name]: { version: digest } } }, archives: {} };
}

const forThisMachine = (io: ArtifactContext) => ({
  ...io,
  inContainer: io.inContainer || process.platform !== 'linux',
});

/** Only a damaged image is at fault. One that its registry lacks may be in the user's engine, or not yet pushed. */
function failureOf(error: unknown): StagingFailure {
  if (!(error instanceof PlugproofError) || error.code === 'aborted') throw error;
  if (error.code === 'malformed') return broken(undefined, error.message);
  return { status: 'unsupported', reason: [error.message, error.hint].filter(Boolean).join('. ') };
}

/** Installs exactly this digest. It looks up no tag, and contacts nothing if the store has the image. */
export async function installImage(locked: LockedImage, io: ArtifactContext, folder?: string): Promise<Staging> {
  let opened: Promise<Origin> | undefined;
  const origin = () => (opened ??= openOrigin(locked, io));
  const closeOrigin = async () => (await opened?.catch(() => undefined))?.close();
  try {
    const description = await describeLocked(locked, origin, io);
    const builtFor = platformOf(configDocument(description)) ?? ownPlatform();
    // An engine may emulate another processor.
    if (builtFor !== ownPlatform() && !io.inContainer)
      throw new PlugproofError('unavailable', `it is built for ${builtFor}, and this machine runs ${ownPlatform()}`);
    const prepare = async (scratch: string): Promise<Prepared> => {
      const root = io.inContainer ? undefined : await makeRoot(description.layers, origin, scratch, io);
      const tag = `localhost/plugproof-image:${sha256(configBytes(description))}`;
      const save = async (file: string) => {
        await saveImage(file, tag, description, await origin(), io);
        return file;
      };
      let saved: Promise<string> | undefined;
      const image = {
        ...infoOf(locked, description),
        root: root && { folder: root.folder, restrictionsOn: (path: string) => restrictionsOn(path, root.contents) },
        tag,
        archive: () => (saved ??= save(join(scratch, 'image.tar'))),
      };
      return { root: scratch, code: scratch, mounts: [], binLink: () => undefined, skippedScripts: [], image };
    };
    const staging = await (folder === undefined ? inScratch(io, prepare) : inFolder(folder, io, prepare));
    if (staging.status !== 'staged') return staging;
    const close = () => closeOrigin().finally(staging.staged.close);
    return {
      ...staging,
      staged: { ...staging.staged, lock: () => lockImage(locked), digest: async () => locked.digest, close },
    };
  } catch (error) {
    await closeOrigin();
    throw error;
  }
}
