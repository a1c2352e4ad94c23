import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PlugproofError } from '@plugproof/core';
import { usage } from '@plugproof/core/internal';
import { makeScratch } from '../../scratch.ts';
import { openArchive } from '../../sources/archive/source.ts';
import type { ArtifactContext, Source } from '../../types.ts';
import { textOrEmpty } from './manifest.ts';
import { runNpm, tooNew, writeProject } from './run.ts';
import { parseRegistrySpec } from './spec.ts';

export async function openFromRegistry(spec: string, context: ArtifactContext): Promise<Source> {
  const scratch = makeScratch(context);
  try {
    const { tarball, ...release } = await fetchTarball(spec, scratch.path, context);
    const source = await openArchive(tarball, `npm:${spec}`, context);
    return { ...source, ...release, kind: 'npm', close: () => source.close().finally(scratch.remove) };
  } catch (error) {
    scratch.remove();
    throw error;
  }
}

/** Downloads a published tarball into an empty folder. npm checks it against the registry's digest. */
async function fetchTarball(
  spec: string,
  folder: string,
  context: ArtifactContext,
): Promise<{ readonly tarball: string; readonly deprecated?: string }> {
  if (!parseRegistrySpec(spec)) {
    throw usage(
      `npm:${spec}: expected npm:NAME or npm:NAME@VERSION`,
      'For a git repository or a URL, download it and name the folder or the .tgz file.',
    );
  }
  writeProject(folder, '{}');
  let deprecated = '';
  const { failure } = await runNpm(['pack', '--pack-destination=.', '--', spec], folder, context, {
    chosen(release) {
      deprecated ||= textOrEmpty(release.deprecated);
    },
  });
  const name = failure ? undefined : readdirSync(folder).find((file) => file.endsWith('.tgz'));
  context.audit?.record('fetch', { what: 'package', spec, outcome: name ? 'ok' : 'failed', reason: failure?.summary });
  if (name) return { tarball: join(folder, name), ...(deprecated && { deprecated }) };
  if (failure?.code === 'ETOONEW') {
    const hint = 'Name an older version, or change that setting for this run.';
    throw new PlugproofError('unavailable', `npm:${tooNew(failure.summary)}`, { hint });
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
