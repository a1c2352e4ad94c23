import { pathToFileURL } from 'node:url';
import { isObject, PlugproofError, valueAt } from '@plugproof/core';
import { parseRequirement, usage } from '@plugproof/core/internal';
import { parse } from 'smol-toml';
import { makeScratch } from '../../scratch.ts';
import { openArchive } from '../../sources/archive/source.ts';
import type { ArtifactContext, Source } from '../../types.ts';
import { lacksWheel, stagingFailure } from './failure.ts';
import { fromLauncherSpec } from './requirements.ts';
import { compile, newerWithoutWheel } from './resolve.ts';
import { download, findSourceArchive, type IndexFile, noArchive } from './simple-index.ts';

/** Downloads the wheel that uv would install, or the source archive of a release that has none. */
export async function openFromIndex(spec: string, context: ArtifactContext): Promise<Source> {
  const file = await findRelease(spec, context);
  const scratch = makeScratch(context);
  try {
    const source = await openArchive(await download(file, scratch.path, context), `pypi:${spec}`, context);
    return { ...source, close: () => source.close().finally(scratch.remove) };
  } catch (error) {
    scratch.remove();
    throw error;
  }
}

async function findRelease(spec: string, context: ArtifactContext): Promise<IndexFile> {
  const wanted = parseRequirement(fromLauncherSpec(spec));
  if (!wanted || wanted.url || wanted.marker || wanted.extras.length > 0) {
    const hint = 'For a URL, download it and name the wheel or the source archive.';
    throw usage(`pypi:${spec}: expected pypi:NAME or pypi:NAME@VERSION`, hint);
  }
  const result = await compile(
    { lines: [wanted.name + wanted.specifier] },
    ['--no-deps', '--format=pylock.toml'],
    context,
  );
  const release = result.ok ? valueAt(parse(result.stdout), '/packages/0') : undefined;
  const unbuilt = isObject(release)
    ? await newerWithoutWheel(wanted, String(release.version), result.interpreter, context)
    : lacksWheel(result.stderr);
  const archive = unbuilt && (await findSourceArchive(unbuilt, context));
  if (archive) return archive;
  if (unbuilt) throw new PlugproofError('unavailable', `pypi:${spec}: ${noArchive(wanted.name)}`);
  const wheel = valueAt(release, '/wheels/0');
  if (isObject(wheel)) {
    const digest = valueAt(wheel, '/hashes/sha256');
    const url = typeof wheel.url === 'string' ? new URL(wheel.url) : pathToFileURL(String(wheel.path));
    return { url, sha256: typeof digest === 'string' ? digest : undefined };
  }
  const { code, reason } = stagingFailure(result.stderr);
  throw new PlugproofError(code === 'no-such-release' ? 'no-target' : 'unavailable', `pypi:${spec}: ${reason}`);
}
