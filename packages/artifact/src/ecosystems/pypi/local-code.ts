// What `uv run`, or `uvx --from PATH`, makes of the files that it is pointed at.
import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decodeText, isObject, type JsonObject, LIMITS, readBounded, valueAt } from '@plugproof/core';
import { attempt, type LocalCode, normalName, parseRequirement } from '@plugproof/core/internal';
import { ancestors } from '../../git/repository.ts';
import { isInside, realPath } from '../../paths.ts';
import { gitFiles } from '../../sources/folder/git-files.ts';
import { broken, isFailure } from '../../stage/staging.ts';
import type { StagingFailure } from '../../types.ts';
import { linesOfRequirements } from './declared.ts';
import { fromPyproject, type Project, readProject, textsAt, tomlOf } from './project.ts';
import type { Wanted } from './resolve.ts';

/** `project` is built and installed. What is in `local` only brings its requirements. */
export interface LocalRequest extends Wanted {
  readonly project?: Project;
}

/** PEP 723. */
const INLINE_METADATA = /^# \/\/\/ script\r?\n((?:#(?: .*)?\r?\n)+?)# \/\/\/\r?$/m;

const cannot = (reason: string): StagingFailure => ({ status: 'unsupported', code: 'not-in-registry', reason });

export function readLocalCode(code: LocalCode<string>, mounts: readonly string[]): LocalRequest | StagingFailure {
  // A link or `..` must not make us read what the sandbox is not shown.
  const isShown = (path: string) => mounts.some((mount) => isInside(mount, realPath(path) ?? ''));
  const read = (path?: string) =>
    path && isShown(path) ? attempt(() => decodeText(readBounded(path, LIMITS.documentBytes)).text) : undefined;

  const listed = read(code.requirements);
  if (code.requirements && listed === undefined) return cannot(`${basename(code.requirements)} is not among its files`);
  const requires = linesOfRequirements(listed);

  const inline = INLINE_METADATA.exec(read(code.script) ?? '')?.[1];
  if (inline !== undefined) {
    const metadata = tomlOf(inline.replace(/^# ?/gm, ''));
    if (!metadata) return broken('bad-manifest', 'the metadata block of the script is not valid TOML');
    const all = [...requires, ...textsAt(metadata, '/dependencies')];
    return ownSource(metadata, all) ?? { requires: all, local: [], python: textsAt(metadata, '/requires-python')[0] };
  }

  if (code.package !== undefined) {
    const isFolder = isShown(code.package) && statSync(code.package).isDirectory();
    if (!isFolder) return cannot(`${basename(code.package)} is not a folder among its files`);
    const project = projectAt(code.package);
    return isFailure(project) ? project : { requires, local: [], project: { ...project, extras: code.extras } };
  }

  const starts = code.projectFrom ?? [];
  const folder = starts
    .flatMap((start) => [...ancestors(start)])
    .find((each) => existsSync(join(each, 'pyproject.toml')) && isShown(join(each, 'pyproject.toml')));
  if (folder === undefined) return { requires, local: [] };
  const pyproject = tomlOf(read(join(folder, 'pyproject.toml')));
  if (!pyproject) return broken('bad-manifest', 'pyproject.toml is not valid TOML');
  const declared = { ...fromPyproject(pyproject), extras: code.extras };
  if (code.dev)
    requires.push(...textsAt(pyproject, '/dependency-groups/dev'), ...textsAt(pyproject, '/tool/uv/dev-dependencies'));
  const refusal = ownSource(pyproject, [...requires, ...declared.requires]);
  if (refusal) return refusal;
  const preferred = lockedVersions(tomlOf(read(join(folder, 'uv.lock'))));
  const isPackage = valueAt(pyproject, '/tool/uv/package') ?? 'build-system' in pyproject;
  if (!isPackage) return { requires, local: [declared], preferred };
  const project = projectAt(folder);
  if (isFailure(project)) return project;
  return { requires, local: [], preferred, project: { ...project, extras: code.extras, editable: true } };
}

const projectAt = (folder: string) => readProject(gitFiles(realPath(folder) ?? folder, basename(folder)).tree, '');

/** The index may have another package of that name, which users of this project would never get. */
function ownSource(document: JsonObject, requires: readonly string[]): StagingFailure | undefined {
  const sources = valueAt(document, '/tool/uv/sources');
  const names = requires.map((line) => normalName(parseRequirement(line)?.name ?? ''));
  const name = Object.keys(isObject(sources) ? sources : {}).find((each) => names.includes(normalName(each)));
  return name
    ? cannot(`[tool.uv.sources] takes ${name} from elsewhere, and plugproof uses only your own index`)
    : undefined;
}

/** Only the versions: a lock's addresses are the target's choice of index. */
const lockedVersions = (lock: JsonObject = {}): string[] =>
  [lock.package]
    .flat()
    .filter(isObject)
    .map(({ name, version }) => `${name}==${version}`)
    .filter((line) => /^\w[\w.-]*==\d[\w.!+]*$/.test(line) && parseRequirement(line));
