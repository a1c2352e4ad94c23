import { mkdtempSync } from 'node:fs';
import { basename, join } from 'node:path';
import { contentDigest, digestOf, PlugproofError } from '@plugproof/core';
import { normalName, parseRequirement } from '@plugproof/core/internal';
import { realPath } from '../../paths.ts';
import { makeScratch } from '../../scratch.ts';
import { openArchive } from '../../sources/archive/source.ts';
import { isFailure } from '../../stage/staging.ts';
import type {
  ArtifactContext,
  ResolvedReleases,
  RunBuild,
  Source,
  Staged,
  Staging,
  StagingFailure,
} from '../../types.ts';
import type { InstallInput } from '../ecosystem.ts';
import { type Built, buildWheel } from './build.ts';
import { lockEnvironment } from './lock.ts';
import { type Project, readProject } from './project.ts';
import { type Request, readRequest } from './request.ts';
import { newerWithoutWheel, type Resolution, resolve } from './resolve.ts';
import { download, findSourceArchive, noArchive } from './simple-index.ts';
import { installLocked, programIn, sitePackages } from './venv.ts';

/** How many dependencies with no wheel are built for one install. */
const MAX_BUILDS = 8;

/** One install's temporary folder, and the source archives that it has open. */
interface Work {
  readonly folder: string;
  readonly archives: Source[];
  readonly context: ArtifactContext;
  close(): Promise<void>;
}

/** All that can be known without running any code of a package. */
interface Plan extends Resolution {
  readonly request: Request;
  readonly builds: readonly { readonly project: Project; readonly tools: Resolution }[];
}

/** Installs wheels at once. If anything must be built first, that is left to `build`, since it runs a package's code. */
export async function install(input: InstallInput, context: ArtifactContext): Promise<Staging> {
  if (context.inContainer || process.platform === 'win32') {
    const reason =
      "a Python package runs on this machine's Python, which needs the Linux or macOS sandbox and no container";
    return { status: 'unsupported', reason };
  }
  const work = openWork(context);
  const { close } = work;
  try {
    const request = readRequest(input, work.folder, context);
    const plan = isFailure(request) ? request : await planInstall(request, work);
    const staging = isFailure(plan)
      ? plan
      : plan.builds.length > 0
        ? unbuilt(plan, work)
        : await fill(plan, plan, [], work);
    if (staging.status !== 'staged') await close();
    return staging;
  } catch (error) {
    await close();
    return unavailable(error);
  }
}

/** Chooses what `install` would, and installs nothing. */
export async function resolveReleases(
  input: InstallInput,
  context: ArtifactContext,
): Promise<ResolvedReleases | StagingFailure> {
  const work = openWork(context);
  try {
    const request = readRequest(input, work.folder, context);
    const plan = isFailure(request) ? request : await planInstall(request, work);
    return isFailure(plan) ? plan : releasesOf(plan);
  } catch (error) {
    return unavailable(error);
  } finally {
    await work.close();
  }
}

function openWork(context: ArtifactContext): Work {
  const scratch = makeScratch(context);
  const archives: Source[] = [];
  const close = () => Promise.all(archives.map((each) => each.close())).then(scratch.remove);
  return { folder: scratch.path, archives, context, close };
}

/** What this machine lacks is an outcome, so that the builds that did run stay in the report. */
function unavailable(error: unknown): StagingFailure {
  if (!(error instanceof PlugproofError) || error.code !== 'unavailable') throw error;
  return { status: 'unsupported', reason: [error.message, error.hint].filter(Boolean).join('. ') };
}

const localOf = ({ wheel, local }: Request) => (wheel ? [wheel, ...local] : local);

const asked = ({ requires }: Request, name: string) =>
  requires.map(parseRequirement).find((each) => normalName(each?.name ?? '') === name);

/** The release of the package that is started, if users get a newer one than uv found a wheel of. */
function passedOver(request: Request, { packages, interpreter }: Resolution, context: ArtifactContext) {
  const [wanted, chosen] = [asked(request, request.main), packages.find(({ name }) => name === request.main)];
  return wanted && chosen && newerWithoutWheel(wanted, chosen.version, interpreter, context);
}

async function planInstall(request: Request, work: Work): Promise<Plan | StagingFailure> {
  const { context } = work;
  context.progress?.({ type: 'step', message: `resolving the dependencies of ${request.main || 'a script'}` });
  const projects = request.project ? [request.project] : [];
  const resolveAll = () => resolve({ ...request, local: [...localOf(request), ...projects] }, context);
  let resolution = await resolveAll();
  for (;;) {
    const wanted = isFailure(resolution) ? resolution.unbuilt : await passedOver(request, resolution, context);
    if (!wanted) break;
    if (projects.length >= MAX_BUILDS)
      return { status: 'unsupported', reason: `more than ${MAX_BUILDS} of its packages have no wheel` };
    const file = await findSourceArchive(wanted, context);
    if (!file) return { status: 'unsupported', reason: noArchive(wanted.name) };
    const path = await download(file, mkdtempSync(join(work.folder, 'archive-')), context);
    const archive = await openArchive(path, basename(path), context);
    work.archives.push(archive);
    const project = readProject(archive.tree, '');
    if (isFailure(project)) return project;
    const name = normalName(wanted.name);
    projects.push({ ...project, name, extras: asked(request, name)?.extras });
    resolution = await resolveAll();
  }
  if (isFailure(resolution)) return resolution;
  const builds = [];
  for (const project of projects) {
    const tools = await resolve(
      { requires: project.buildRequires, local: [], python: resolution.interpreter },
      context,
    );
    if (isFailure(tools)) return tools;
    builds.push({ project, tools });
  }
  return { ...resolution, request, builds };
}

function releasesOf({ request: { wheel, main }, packages, builds, interpreter }: Plan): ResolvedReleases {
  const all = [...(wheel ? [wheel] : []), ...builds.map(({ project }) => project), ...packages];
  const releases = all.map(({ name, version }) => ({ name, version, own: name === main }));
  return { releases, runtime: interpreter.version, needsBuild: builds.length > 0 };
}

/** The digest is of the inputs, so it is the same before and after the builds. */
function stagedFor(plan: Plan, { folder, close }: Work): Staged {
  const { request, packages, builds } = plan;
  const root = join(folder, 'env');
  const sources = () => builds.map(({ project, tools }) => [contentDigest(project.files), tools.packages]);
  const digest = async () => digestOf([packages, request.wheel?.sha256, sources()]);
  return {
    root,
    mounts: [root],
    skippedScripts: [],
    binLink: () => undefined,
    resolved: releasesOf(plan),
    digest,
    close,
  };
}

function unbuilt(plan: Plan, work: Work): Staging {
  const { request, builds } = plan;
  const build = async (run: RunBuild, isApproved?: boolean): Promise<Staging> => {
    const built: Built[] = [];
    for (const { project, tools } of builds) {
      const wheel = await buildWheel(
        { project, tools, own: project.name === request.main, folder: work.folder, run },
        work.context,
      );
      if (isFailure(wheel)) return wheel;
      built.push(wheel);
    }
    // A wheel may require what its source did not tell. All else keeps the version that the digest covers.
    const preferred = plan.packages.map(({ name, version }) => `${name}==${version}`);
    const final = await resolve({ ...request, local: [...localOf(request), ...built], preferred }, work.context);
    if (isFailure(final)) return final;
    const revealed = final.packages.find(({ name, version }) => !preferred.includes(`${name}==${version}`));
    if (!isApproved || !revealed) return fill(plan, final, built, work);
    const advice = 'list its dependencies under [project], or approve its wheel';
    return {
      status: 'unsupported',
      reason: `only the build revealed ${revealed.name}, so the approval does not cover it; ${advice}`,
    };
  };
  const skippedScripts = builds.map(({ project }) => project.name);
  return {
    status: 'staged',
    staged: { ...stagedFor(plan, work), skippedScripts, build: (...args) => build(...args).catch(unavailable) },
  };
}

async function fill(plan: Plan, resolution: Resolution, built: readonly Built[], work: Work): Promise<Staging> {
  const { request } = plan;
  const staged = stagedFor(plan, work);
  const wheels = request.wheel ? [request.wheel, ...built] : built;
  const failure = await installLocked(staged.root, resolution, wheels, work.context);
  if (failure) return failure;
  const site = sitePackages(staged.root, resolution);
  const source = request.project?.editable && built[0]?.source;
  const packages = [...wheels, ...resolution.packages].map(({ name, version, sha256 }) => {
    return { name, version, folder: site, locked: { own: name === request.main, sha256: [sha256].flat() } };
  });
  const inIndex = request.published && request.wheel ? [request.wheel] : [];
  const releases = inIndex.map(({ name, version = '', sha256 }) => ({ name, version, sha256: [sha256] }));
  const all = { ...resolution, packages: [...resolution.packages, ...releases] };
  return {
    status: 'staged',
    staged: {
      ...staged,
      // An editable install points at its source, which no wheel holds.
      lock: source ? undefined : () => lockEnvironment(request.main, all, wheels.slice(inIndex.length)),
      // The build could have put a link in the place of its folder.
      mounts: source && realPath(source) === source ? [staged.root, source] : staged.mounts,
      binLink: (name) => programIn(staged.root, site, request.main, name),
      tarball: request.wheel || request.project ? wheels[0]?.path : undefined,
      packages,
    },
  };
}
