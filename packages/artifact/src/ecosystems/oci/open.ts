import { dirname } from 'node:path';
import { redact } from '@plugproof/core';
import { IMAGE_CONFIG_FILE } from '@plugproof/core/internal';
import { memorySnapshot } from '../../snapshot/memory.ts';
import type { ArtifactContext, Source } from '../../types.ts';
import { configDocument } from './config.ts';
import { naming, resolveImage } from './resolve.ts';

/** Rules read an image's configuration, which is laid out in lines here so that a finding can quote one. */
export async function openImage(spec: string, io: ArtifactContext): Promise<Source> {
  const label = `oci:${spec}`;
  const { info, description } = await resolveImage(spec, io).catch(naming(redact(label)));
  const tree = memorySnapshot({ [IMAGE_CONFIG_FILE]: `${JSON.stringify(configDocument(description), null, 2)}\n` });
  const root = 'path' in info.locked.from ? dirname(info.locked.from.path) : io.cwd;
  return {
    kind: 'image',
    label,
    root,
    tree,
    image: info,
    packed: async () => tree,
    bundled: () => tree,
    async close() {},
  };
}
