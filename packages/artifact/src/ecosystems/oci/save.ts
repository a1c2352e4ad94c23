import { appendFileSync, writeFileSync } from 'node:fs';
import { Header } from 'tar/header';
import { throwIfAborted, writing } from '../../scratch.ts';
import type { ArtifactContext } from '../../types.ts';
import { checked } from './bytes.ts';
import { configBytes } from './config.ts';
import type { Description } from './manifest.ts';
import type { Origin } from './origin.ts';

const BLOCK = 512;

/** Writes an image as `docker save` does, for an engine to load. The layers stay compressed, and the engine checks their diff_ids. */
export async function saveImage(
  file: string,
  tag: string,
  description: Description,
  origin: Origin,
  io: ArtifactContext,
) {
  const append = (bytes: Uint8Array) => writing(file, () => appendFileSync(file, bytes));
  const add = async (path: string, size: number, bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>) => {
    const header = Buffer.alloc(BLOCK);
    new Header({ path, size, mode: 0o644, type: 'File', mtime: new Date(0) }).encode(header);
    append(header);
    for await (const piece of bytes) {
      throwIfAborted(io);
      append(piece);
    }
    append(Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK));
  };
  writing(file, () => writeFileSync(file, '', { mode: 0o600 }));
  const layers = description.layers.map((layer, index) => ({ ...layer, path: `layer-${index + 1}.tar` }));
  const manifest = [{ Config: 'config.json', RepoTags: [tag], Layers: layers.map(({ path }) => path) }];
  const documents = { 'manifest.json': Buffer.from(JSON.stringify(manifest)), 'config.json': configBytes(description) };
  for (const [path, bytes] of Object.entries(documents)) await add(path, bytes.length, [bytes]);
  for (const [index, layer] of layers.entries())
    await add(layer.path, layer.size, checked(origin.blob(layer.id), layer, `layer ${index + 1}`));
  append(Buffer.alloc(2 * BLOCK));
}
