import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { LIMITS, readBounded } from '@plugproof/core';
import type { ArtifactContext, Source } from '../../types.ts';
import { tooLarge } from './entries.ts';
import { Spool } from './spool.ts';

export async function openArchive(archive: string, label: string, context: ArtifactContext): Promise<Source> {
  if (statSync(archive).size > LIMITS.archiveBytes) throw tooLarge(`${label}: larger than`, LIMITS.archiveBytes);
  const kind = /\.(?:mcpb|dxt)$/i.test(archive) ? 'mcpb' : 'tarball';
  const spool = new Spool(context);
  let read: Pick<Source, 'tree' | 'flaw'>;
  try {
    read =
      kind === 'mcpb' || /\.whl$/i.test(archive)
        ? await (await import('./zip.ts')).readZip(readBounded(archive, LIMITS.archiveBytes, label), label, spool)
        : { tree: await (await import('./tarball.ts')).readTarball(archive, label, spool, context) };
  } catch (error) {
    spool.close();
    throw error;
  }
  const bundled = (dir: string) => read.tree.below(dir);
  const packed = async (dir: string) => bundled(dir);
  return { kind, label, root: dirname(archive), ...read, archive, packed, bundled, close: async () => spool.close() };
}
