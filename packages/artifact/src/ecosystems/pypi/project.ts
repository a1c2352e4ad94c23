// What a wheel or a source tree declares, read as data.
import { decodeText, isObject, type JsonObject, LIMITS, type Snapshot, valueAt } from '@plugproof/core';
import { attempt, distInfoIn, normalName, parseRequirement, readHeaders, readSetup } from '@plugproof/core/internal';
import { parse } from 'smol-toml';
import { broken } from '../../stage/staging.ts';
import { hashFile } from '../../store/files.ts';
import type { StagingFailure } from '../../types.ts';
import { fromPoetryRange, linesOfRequirements, poetryRequirements } from './declared.ts';
import type { Distribution } from './requirements.ts';

export interface Wheel extends Distribution {
  readonly path: string;
  readonly sha256: string;
}

/** Source that must be built. Its `requires` lacks what only the build will tell. */
export interface Project extends Distribution {
  /** All that the build is given, and the project's folder in that. */
  readonly files: Snapshot;
  readonly dir: string;
  readonly backend: string;
  readonly backendPath: readonly string[];
  readonly buildRequires: readonly string[];
  /** As `uv run` installs it: its modules stay beside its other files. */
  readonly editable?: boolean;
  /** The version for a back end that would ask git, which the build does not have. */
  readonly tag?: string;
}

export const textIn = (files: Snapshot, file: string): string | undefined =>
  attempt(() => decodeText(files.read(file, { limit: LIMITS.documentBytes })).text);

export const tomlOf = (text = ''): JsonObject | undefined => attempt(() => parse(text) as JsonObject);

export const textsAt = (document: unknown, pointer: string): string[] =>
  [valueAt(document, pointer)].flat().filter((each) => typeof each === 'string');

/** The name goes into the lines that uv reads, so it must be only a name. */
const isName = (name?: string): name is string => name !== undefined && parseRequirement(name)?.name === name;

function fromMetadata(text = ''): Distribution | undefined {
  const header = readHeaders(text);
  const [[name], [version], [requiresPython]] = [header('name'), header('version'), header('requires-python')];
  return isName(name)
    ? { name: normalName(name), version, requiresPython, requires: header('requires-dist') }
    : undefined;
}

export function readWheel(path: string, files: Snapshot): Wheel | StagingFailure {
  const declared = fromMetadata(textIn(files, `${distInfoIn(files.list(''))}/METADATA`));
  if (!declared) return broken('bad-manifest', 'the wheel has no METADATA with a valid name');
  return { ...declared, path, sha256: hashFile(path, 'sha256').toString('hex') };
}

/** What `[project]` declares, in the form that a wheel's metadata has. */
export function fromPyproject(pyproject: JsonObject): Distribution {
  const text = (key: string) =>
    textsAt(pyproject, `/project/${key}`)[0] ?? textsAt(pyproject, `/tool/poetry/${key}`)[0];
  const groups = valueAt(pyproject, '/project/optional-dependencies');
  const optional = Object.keys(isObject(groups) ? groups : {}).flatMap((extra) =>
    textsAt(groups, `/${extra}`).map((line) => {
      const [requirement, marker] = line.split(';');
      return `${requirement} ; ${marker ? `(${marker}) and ` : ''}extra == "${extra}"`;
    }),
  );
  const name = text('name');
  return {
    name: isName(name) ? normalName(name) : 'unnamed-project',
    version: text('version'),
    requiresPython: text('requires-python'),
    requires: [...textsAt(pyproject, '/project/dependencies'), ...optional],
  };
}

/** What the back end will find, as far as that can be read as text. */
function fromSource(pyproject: JsonObject, files: Snapshot): Distribution {
  const declared = fromPyproject(pyproject);
  if (valueAt(pyproject, '/project/dependencies') !== undefined) return declared;
  const setup = readSetup((file) => textIn(files, file));
  const listed = ['/tool/setuptools/dynamic/dependencies/file', '/tool/hatch/metadata/hooks/requirements_txt/files']
    .flatMap((pointer) => textsAt(pyproject, pointer))
    .flatMap((file) => linesOfRequirements(textIn(files, file)));
  const more = [...poetryRequirements(pyproject), ...listed, ...setup.requires].filter(parseRequirement);
  const requires = [...declared.requires, ...more];
  if ('project' in pyproject) return { ...declared, requires };
  const [range = ''] = textsAt(pyproject, '/tool/poetry/dependencies/python');
  // To Poetry, Python `3.12` is any release of it.
  const python = fromPoetryRange(range.replace(/^\d+\.\d+$/, '$&.*'));
  return {
    name: isName(setup.name) ? normalName(setup.name) : declared.name,
    version: declared.version ?? setup.version,
    requiresPython: parseRequirement(`python ${setup.requiresPython ?? python}`)?.specifier,
    requires,
  };
}

export function readProject(tree: Snapshot, dir: string): Project | StagingFailure {
  const own = tree.below(dir);
  const text = textIn(own, 'pyproject.toml');
  const pyproject = tomlOf(text);
  if (!pyproject) return broken('bad-manifest', 'pyproject.toml is not valid TOML');
  const [released, source] = [fromMetadata(textIn(own, 'PKG-INFO')), fromSource(pyproject, own)];
  const hasBuildSystem = valueAt(pyproject, '/build-system/requires') !== undefined;
  return {
    ...(released ?? source),
    // An older source archive does not list its requirements in PKG-INFO.
    requires: released?.requires.length ? released.requires : source.requires,
    // A project in a larger repository may take its README or licence from above.
    ...(text?.includes('../') ? { files: tree, dir } : { files: own, dir: '' }),
    // The defaults are those of PEP 517 and PEP 518.
    backend: textsAt(pyproject, '/build-system/build-backend')[0] ?? 'setuptools.build_meta:__legacy__',
    backendPath: textsAt(pyproject, '/build-system/backend-path'),
    buildRequires: hasBuildSystem ? textsAt(pyproject, '/build-system/requires') : ['setuptools>=40.8.0'],
  };
}
