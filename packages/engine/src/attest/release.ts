import { join, resolve } from 'node:path';
import { openSource, type Source } from '@plugproof/artifact';
import { leftOutPaths, originOf, selfHiddenPaths } from '@plugproof/artifact/internal';
import type { Snapshot } from '@plugproof/core';
import { type Artifact, contentOf, type FilesArtifact, type PackedPackage } from '@plugproof/evidence-signing';
import type { Context } from '../context.ts';
import { pathsWithin, pathWithin } from '../paths.ts';
import { without } from '../resolve/written.ts';
import { gitFacts } from './git-facts.ts';
import { keyExposed, type Signing } from './signing.ts';
import { bytesDigest, packedFiles, remoteOf } from './subjects.ts';

export interface ReleaseInput {
  readonly sources: readonly Source[];
  /** The packages in folders that are packed before they are tested. The default format is `npm`. */
  readonly packages?: readonly {
    readonly source: Source;
    readonly dir: string;
    readonly format?: 'npm' | 'mcpb';
    readonly root?: string;
  }[];
  readonly urls?: readonly string[];
  /** Report and packed files that this run writes. The evidence and the audit log are known already. */
  readonly written?: readonly string[];
}

export interface SignedSource {
  readonly source: Source;
  readonly artifact: FilesArtifact;
  readonly files: Snapshot;
  readonly packages: readonly { readonly pack: PackedPackage; readonly files: Snapshot }[];
}

/** What is about to be tested, as it was before anything ran. */
export interface ReleaseToSign {
  readonly signing: Signing;
  readonly sources: readonly SignedSource[];
  readonly remotes: readonly Artifact[];
}

/** With no source and no URL, the target is a command, and the working folder stands for it. */
export async function inspectRelease(signing: Signing, input: ReleaseInput, context: Context): Promise<ReleaseToSign> {
  const remotes = (input.urls ?? []).map(remoteOf);
  const opened = input.sources.length + remotes.length > 0 ? input.sources : [await openSource('.', context)];
  const written = [signing.evidenceFile, input.written ?? [], context.audit.file ?? []]
    .flat()
    .map((file) => resolve(context.cwd, file));
  const sources: SignedSource[] = [];
  for (const source of opened) sources.push(await inspectSource(source, signing, { ...input, written }, context));
  return { signing, sources, remotes };
}

async function inspectSource(
  source: Source,
  signing: Signing,
  { packages = [], written = [] }: ReleaseInput,
  context: Context,
): Promise<SignedSource> {
  const [kind, name] = [originOf(source), source.label];
  if (kind !== 'folder') {
    const artifact = { kind, name, sha256: bytesDigest(source), ...contentOf(source.tree) };
    return { source, artifact, files: source.tree, packages: [] };
  }
  const excluded = pathsWithin(source.root, written);
  const shipped = (snapshot: Snapshot, dir = '') => {
    const key = signing.keyFile && pathWithin(join(source.root, dir), signing.keyFile);
    if (key && snapshot.entry(key)) throw keyExposed(signing.options, `the files that ${name} ships`);
    return without(snapshot, excluded, dir);
  };
  const files = shipped(source.tree);
  const packs = [];
  for (const { dir, format = 'npm', root } of packages.filter((each) => each.source === source)) {
    const packed = shipped(await packedFiles(source, { dir, format }), dir);
    packs.push({ pack: { dir, format, root, ...contentOf(packed) }, files: packed });
  }
  const hidden = selfHiddenPaths(source, leftOutPaths(source));
  const git = await gitFacts(source, signing, written, context);
  return { source, artifact: { kind, name, ...contentOf(files), excluded, hidden, git }, files, packages: packs };
}
