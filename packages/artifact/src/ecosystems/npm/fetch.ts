import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { makeScratch } from '../../scratch.ts';
import { openArchive } from '../../sources/archive/source.ts';
import type { ArtifactContext, Source } from '../../types.ts';
import { whyHidden } from './failure.ts';
import { resolveRelease, startedResolutions } from './release.ts';
import { runNpm, writeProject } from './run.ts';
import { parseRegistrySpec } from './spec.ts';

export async function openFromRegistry(spec: string, context: ArtifactContext): Promise<Source> {
  const scratch = makeScratch(context);
  const closing = new AbortController();
  const signal = AbortSignal.any([closing.signal, ...(context.signal ? [context.signal] : [])]);
  // Resolving takes longer than all the rest of an install, so it runs beside the download and the inspection.
  const resolution = context.willInstall
    ? resolveRelease(spec, { ...context, signal }).catch(() => undefined)
    : undefined;
  const cleanUp = async () => {
    closing.abort();
    await resolution;
    scratch.remove();
  };
  try {
    const source = await openArchive(await fetchTarball(spec, scratch.path, context), `npm:${spec}`, context);
    if (resolution) startedResolutions.set(source.tree, resolution);
    return { ...source, kind: 'npm', close: () => source.close().finally(cleanUp) };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}

/** Downloads a published tarball into an empty folder. npm checks it against the registry's digest. */
async function fetchTarball(spec: string, folder: string, context: ArtifactContext): Promise<string> {
  if (!parseRegistrySpec(spec)) {
    throw usage(
      `npm:${spec}: expected npm:NAME or npm:NAME@VERSION`,
      'For a git repository or a URL, download it and name the folder or the .tgz file.',
    );
  }
  writeProject(folder, '{}');
  const { failure } = await runNpm(['pack', '--pack-destination=.', '--', spec], folder, context);
  const name = failure ? undefined : readdirSync(folder).find((file) => file.endsWith('.tgz'));
  context.audit?.record('fetch', { what: 'package', spec, outcome: name ? 'ok' : 'failed', reason: failure?.summary });
  if (name) return join(folder, name);
  const hidden = failure && (await whyHidden(failure, folder, context, spec));
  if (hidden) {
    const hint = 'Name an older version, or change that setting for this run.';
    throw new PlugproofError('unavailable', `npm:${hidden}`, { hint });
  }
  if (failure?.code === 'E404' || failure?.code === 'ETARGET' || failure?.code === 'ENOVERSIONS') {
    const missing = failure.code === 'E404' ? 'package' : 'version';
    throw new PlugproofError('no-target', `npm:${spec}: the registry has no such ${missing}`);
  }
  throw new PlugproofError(
    'unavailable',
    `npm:${spec} could not be fetched: ${failure?.summary ?? 'npm wrote no file'}`,
  );
}
