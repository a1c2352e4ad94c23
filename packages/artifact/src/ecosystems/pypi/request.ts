import { copyFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { normalName, parseRequirement } from '@plugproof/core/internal';
import { gitTags } from '../../git/tags.ts';
import { writing } from '../../scratch.ts';
import { isFailure } from '../../stage/staging.ts';
import type { ArtifactContext, Source, StagingFailure } from '../../types.ts';
import type { InstallInput } from '../ecosystem.ts';
import { type LocalRequest, readLocalCode } from './local-code.ts';
import { readProject, readWheel, type Wheel } from './project.ts';
import { type Distribution, fromLauncherSpec } from './requirements.ts';

/** What is to be installed, whichever way it was named. */
export interface Request extends LocalRequest {
  readonly wheel?: Wheel;
  /** The wheel was downloaded from the index. */
  readonly published?: boolean;
  /** The name of the package that is started. */
  readonly main: string;
}

/** `folder` is where a wheel is kept while it is in use. */
export function readRequest(input: InstallInput, folder: string, context: ArtifactContext): Request | StagingFailure {
  const specs = ('specs' in input ? input.specs : (input.beside ?? [])).map(fromLauncherSpec);
  const own: Omit<Request, 'main'> | StagingFailure =
    'source' in input
      ? ownPackage(input.source, input.dir, folder, context)
      : input.local
        ? readLocalCode(input.local, input.local.mounts)
        : { requires: [], local: [] };
  if (isFailure(own)) return own;
  const named = 'source' in input || input.local ? undefined : parseRequirement(specs[0] ?? '');
  const main = normalName((own.wheel ?? own.project ?? own.local[0] ?? named)?.name ?? '');
  const python = input.runtime?.replace(/^c?python@?/i, '') ?? own.python;
  // A launcher may ask for extras of the very package that is built here.
  const asked = specs.map(parseRequirement).find((each) => normalName(each?.name ?? '') === main)?.extras;
  const withExtras = <T extends Distribution>(each?: T) =>
    each && { ...each, extras: asked ?? each.extras ?? sdkExtra(each) };
  const [wheel, project] = [withExtras(own.wheel), withExtras(own.project)];
  return { ...own, wheel, project, main, python, requires: [...specs, ...own.requires] };
}

function ownPackage({ archive, tree, root, ecosystem }: Source, dir: string, folder: string, { env }: ArtifactContext) {
  const nothingElse = { requires: [], local: [] };
  if (archive && /\.whl$/i.test(archive)) {
    const path = join(folder, basename(archive));
    writing(folder, () => copyFileSync(archive, path));
    const wheel = readWheel(path, tree);
    return isFailure(wheel) ? wheel : { ...nothingElse, wheel, published: ecosystem !== undefined };
  }
  const project = readProject(tree, dir);
  const tags = archive ? [] : (gitTags(root, env) ?? []);
  const tag = tags.map((each) => /\d+(?:\.\d+)+(?:(?:a|b|rc)\d+)?$/.exec(each)?.[0]).find(Boolean);
  return isFailure(project) ? project : { ...nothingElse, project: { ...project, tag } };
}

/** A library may offer its server as an extra, which those who want the server then install. */
function sdkExtra({ requires }: Distribution): string[] {
  const sdks = requires.map(parseRequirement).filter((each) => /^(?:fast)?mcp$/i.test(each?.name ?? ''));
  const extras = sdks.map((each) => normalName(/\bextra *== *["']([^"']+)/.exec(each?.marker ?? '')?.[1] ?? ''));
  return extras.includes('') ? [] : [extras.find((extra) => /mcp|server/.test(extra)) ?? extras.slice(0, 1)].flat();
}
