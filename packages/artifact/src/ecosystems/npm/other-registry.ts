import { isObject, type Snapshot } from '@plugproof/core';
import { makeScratch } from '../../scratch.ts';
import type { ArtifactContext } from '../../types.ts';
import { objectIn, textOrEmpty } from './manifest.ts';
import { runNpm, writeProject } from './run.ts';

const hostOf = (url: string) => (URL.canParse(url) ? new URL(url).host : undefined);

/** The host in `publishConfig`, if the user's npm would look for the package elsewhere. A package never chooses whom we ask. */
export async function otherRegistry(files: Snapshot, context: ArtifactContext): Promise<string | undefined> {
  const { name, publishConfig } = objectIn(files, 'package.json') ?? {};
  const scope = /^@[\w.-]+(?=\/)/.exec(textOrEmpty(name))?.[0];
  const keys = [...(scope ? [`${scope}:registry`] : []), 'registry'];
  const wanted = isObject(publishConfig) && keys.map((key) => hostOf(textOrEmpty(publishConfig[key]))).find(Boolean);
  if (!wanted) return undefined;
  const scratch = makeScratch(context);
  try {
    writeProject(scratch.path, '{}');
    for (const key of keys) {
      const used = hostOf((await runNpm(['config', 'get', key], scratch.path, context)).output.trim());
      if (used) return used === wanted ? undefined : wanted;
    }
    return wanted;
  } finally {
    scratch.remove();
  }
}
