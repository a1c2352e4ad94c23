import { copyFileSync, lstatSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS, PlugproofError, readBounded } from '@plugproof/core';
import { attempt } from '@plugproof/core/internal';
import { realPath } from '../../paths.ts';
import { writing } from '../../scratch.ts';
import { listFolder } from '../../snapshot/names.ts';
import { openArchive } from '../../sources/archive/source.ts';
import { copyFiles } from '../../stage/copy.ts';
import { broken, isFailure, makeReadable } from '../../stage/staging.ts';
import type { ArtifactContext, RunBuild, StagingFailure } from '../../types.ts';
import type { InstallScript } from '../ecosystem.ts';
import { type Project, readWheel, type Wheel } from './project.ts';
import { type Resolution, resolve } from './resolve.ts';
import { installLocked } from './venv.ts';

/** A PEP 517 front end. If the back end wants more installed first, it lists that and stops. */
const FRONT_END = `
import importlib, json, os, sys
job = json.loads(sys.argv.pop())
if job["tracked"]:
    with open("MANIFEST.in", "a+b") as file:
        file.seek(0)
        rules = file.read()
        file.truncate(0)
        file.write(b"global-include *\\n" + rules)
sys.path[:0] = map(os.path.abspath, job["path"])
module, _, names = job["backend"].partition(":")
backend = importlib.import_module(module.strip())
for name in filter(None, names.strip().split(".")):
    backend = getattr(backend, name)
kind = "editable" if job["editable"] and hasattr(backend, "build_editable") else "wheel"
wants = getattr(backend, "get_requires_for_build_" + kind, lambda: [])() if job["asks"] else []
if wants:
    with open(os.path.join(job["out"], "wants.txt"), "w") as file:
        file.write("\\n".join(wants))
else:
    getattr(backend, "build_" + kind)(job["out"])
`;

/** How setuptools-scm, hatch-vcs, PDM and the dynamic-versioning plugins are told a version. */
const VERSION_VARIABLES = [
  'SETUPTOOLS_SCM_PRETEND_VERSION',
  'PDM_BUILD_SCM_VERSION',
  'UV_DYNAMIC_VERSIONING_BYPASS',
  'POETRY_DYNAMIC_VERSIONING_BYPASS',
];

export interface BuildJob {
  readonly project: Project;
  /** The project's `buildRequires`, resolved. */
  readonly tools: Resolution;
  readonly own: boolean;
  /** A folder of ours to work in. */
  readonly folder: string;
  readonly run: RunBuild;
}

export interface Built extends Wheel {
  /** The copy of the source, which an editable wheel points at. */
  readonly source: string;
}

/** Has the caller run the project's back end in a sandbox, on a copy. Nothing that it leaves there is trusted. */
export async function buildWheel(
  job: BuildJob,
  context: ArtifactContext,
  asks = true,
): Promise<Built | StagingFailure> {
  const { project, tools, folder } = job;
  const room = writing(folder, () => mkdtempSync(join(folder, 'build-')));
  const [source, venv, out] = [join(room, 'source'), join(room, 'env'), join(room, 'out')];
  writing(room, () => [source, out].map((path) => mkdirSync(path)));
  copyFiles(project.files, () => true, source, context);
  const failure = await installLocked(venv, tools, [], context);
  if (failure) return failure;
  makeReadable(room);

  const stopped = await job.run(scriptFor(job, { source, venv, out }, asks), room);
  if (stopped) return stopped;
  const left = (realPath(out) === out && attempt(() => listFolder(out))) || [];
  const names = left.filter(({ type }) => type.isFile()).map(({ name }) => name);
  if (asks && names.includes('wants.txt')) {
    const wants = readBounded(join(out, 'wants.txt'), LIMITS.documentBytes, 'wants.txt').toString().split('\n');
    const preferred = tools.packages.map(({ name, version }) => `${name}==${version}`);
    const requires = [...project.buildRequires, ...wants];
    const more = await resolve({ requires, local: [], preferred, python: tools.interpreter }, context);
    return isFailure(more) ? more : buildWheel({ ...job, tools: more }, context, false);
  }
  const name = names.find((each) => /^[\w.!+-]+\.whl$/.test(each));
  if (!name) return broken('bad-manifest', `the build of ${project.name} made no wheel`);
  if (lstatSync(join(out, name)).size > LIMITS.archiveBytes)
    return {
      status: 'unsupported',
      reason: `${name} is larger than the limit of ${LIMITS.archiveBytes / 2 ** 20} MiB`,
    };
  const path = join(mkdtempSync(join(folder, 'wheel-')), name);
  writing(folder, () => copyFileSync(join(out, name), path));
  try {
    const opened = await openArchive(path, name, context);
    const wheel = readWheel(path, opened.tree);
    await opened.close();
    return isFailure(wheel) ? wheel : { ...wheel, extras: project.extras, source };
  } catch (error) {
    if (error instanceof PlugproofError && error.code === 'malformed') return broken('bad-manifest', error.message);
    throw error;
  }
}

function scriptFor(
  { project, own }: BuildJob,
  { source, venv, out }: Readonly<Record<'source' | 'venv' | 'out', string>>,
  asks: boolean,
): InstallScript {
  const { name, version, backend, backendPath: path, editable = false } = project;
  // setuptools-scm ships every file that git tracks. The copy has no repository, and only such files.
  const tracked =
    project.buildRequires.some((line) => /^setuptools[-_]scm\b/i.test(line)) && !project.files.entry('PKG-INFO');
  const versions = VERSION_VARIABLES.map((variable) => [variable, version ?? project.tag ?? '0.0.0']);
  return {
    package: name,
    version,
    folder: source,
    own,
    event: 'build',
    command: `${backend} ${editable ? 'build_editable' : 'build_wheel'}`,
    mayCompile: true,
    shouldBring: () => false,
    commandIn: () => ({
      command: join(venv, 'bin/python'),
      args: ['-I', '-B', '-c', FRONT_END, JSON.stringify({ backend, path, editable, asks, out, tracked })],
      // The date is fixed so that the same source gives the same wheel.
      env: { ...Object.fromEntries(versions), VIRTUAL_ENV: venv, SOURCE_DATE_EPOCH: '1580601600' },
      cwd: join(source, project.dir),
      setUp: '',
    }),
  };
}
