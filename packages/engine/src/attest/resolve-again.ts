import { join } from 'node:path';
import { type Source, type StagingFailure, stageCopy } from '@plugproof/artifact';
import { ECOSYSTEMS, type InstallInput, resolveAfresh } from '@plugproof/artifact/internal';
import { PLACES } from '@plugproof/core';
import type { TestedInstall } from '@plugproof/evidence-signing/internal';
import type { Context } from '../context.ts';

/** The files that an install was of, in the verifier's hands. */
export interface InHand {
  readonly source: Source;
  readonly dir: string;
}

const unsupported = (reason: string): StagingFailure => ({ status: 'unsupported', reason });

/** Asks the registry what the gate asked it, for the platform that was tested and if possible the same interpreter. */
export async function resolveAgain(install: TestedInstall, { source, dir }: InHand, context: Context) {
  const { kind, specs, local, platform, runtime, askedRuntime } = install;
  const ecosystem = ECOSYSTEMS.find(({ id, releases }) => id === install.ecosystem && releases);
  if (!ecosystem) return unsupported(`this plugproof cannot resolve packages of ${install.ecosystem}`);
  const resolve = async (input: InstallInput) => {
    const alike = await resolveAfresh(ecosystem, { ...input, runtime: runtime ?? askedRuntime }, context, platform);
    const mayLackRuntime = 'status' in alike && alike.status === 'unsupported' && runtime !== askedRuntime;
    return mayLackRuntime && runtime
      ? resolveAfresh(ecosystem, { ...input, runtime: askedRuntime }, context, platform)
      : alike;
  };
  if (kind === 'package') return resolve({ source, dir, beside: specs });
  if (!local) return resolve({ specs });
  if (local.base === 'in-place') return unsupported("its requirements were read from a folder of the signer's machine");

  const isFolder = source.kind === 'folder';
  const copy = await stageCopy(
    local.base === 'bundle' && isFolder ? source.bundled(dir) : source.tree.below(dir),
    {},
    context,
  );
  if (copy.status !== 'staged') return copy;
  const { root, mounts, close } = copy.staged;
  const place = (path: string) =>
    path.startsWith(PLACES.package) ? join(root, path.slice(PLACES.package.length)) : path;
  const [own, script, requirements] = [local.package, local.script, local.requirements].map(
    (path) => path && place(path),
  );
  const paths = { package: own, script, requirements, projectFrom: local.projectFrom?.map(place) };
  return resolve({ specs, local: { ...local, ...paths, mounts } }).finally(close);
}
