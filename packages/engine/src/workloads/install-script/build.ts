import { dirname } from 'node:path';
import type { RunBuild, Staged, StagingFailure } from '@plugproof/artifact';
import { type BinLink, ECOSYSTEMS, type Ecosystem, type InstallScript } from '@plugproof/artifact/internal';
import { PlugproofError } from '@plugproof/core';
import type { Install, Permit } from '@plugproof/policy/internal';
import { shellQuote as quote } from '@plugproof/sandbox-launch/internal';
import { type Installed, locateProgram } from '../../install/installer.ts';
import type { RunContext } from '../../run/context.ts';
import { chooseNode } from '../server/node.ts';
import type { Build, ScriptRun } from './types.ts';

export const ecosystemOf = (install: Install): Ecosystem | undefined =>
  'ecosystem' in install ? ECOSYSTEMS.find(({ id }) => id === install.ecosystem) : undefined;

/**
 * Installs a workload's code and runs its install scripts, once for all the workloads that share an install. In what
 * comes back, `skippedScripts` names only the packages whose scripts may have left their work undone.
 */
export async function installAndBuild(permit: Permit, context: RunContext): Promise<Installed | StagingFailure> {
  const { workload } = permit;
  const installed = await context.installer.install(workload);
  if (installed.status !== 'installed') return installed;
  const parts: Staged[] = [];
  for (const [index, staged] of installed.parts.entries()) {
    const install = workload.installs[index];
    const key = JSON.stringify(install);
    const ecosystem = install && ecosystemOf(install);
    if (ecosystem && !context.builds.has(key))
      context.builds.set(key, runInstallScripts(staged, ecosystem, permit, context));
    const { runs = [], staged: built = staged, failure } = (await context.builds.get(key)) ?? {};
    if (failure) return failure;
    if (install && staged.build) context.installer.noteBuilt(install, built);
    const undone = runs.filter(({ ending }) => ending.kind !== 'ran' || ending.offline);
    parts.push({ ...built, skippedScripts: [...new Set(undone.map(({ script }) => script.package))] });
  }
  if (installed.program || !workload.command) return { ...installed, parts };
  const program = locateProgram(workload.command, parts);
  if (!('status' in program)) return { ...installed, parts, program };
  const [undone] = parts.flatMap(({ skippedScripts }) => skippedScripts);
  return undone
    ? { status: 'unsupported', reason: `${program.reason}, and the install script of ${undone} did not finish` }
    : program;
}

/** Runs the install scripts or the builds that one install left undone. */
export async function runInstallScripts(
  staged: Staged,
  ecosystem: Ecosystem,
  permit: Permit,
  context: RunContext,
): Promise<Build> {
  if (staged.build) return buildFromSource(staged, staged.build, permit, context);
  if (staged.skippedScripts.length === 0) return { staged, runs: [] };
  const steps = (await ecosystem.installSteps?.(staged)) ?? [];
  // Few installs have a script.
  const { changeTree, runScript } = await import('./drive.ts');
  // A native module must be built for the Node that will load it.
  const node = await chooseNode({ status: 'installed', parts: [staged] }, context);
  const tree = { staged, permit, context: node.context, node: node.chosen ?? process.versions.node };
  const runs: ScriptRun[] = [];
  const removed = new Set<string>();
  for (const step of steps) {
    if ('links' in step) {
      if (runs.some(({ exit }) => exit)) await changeTree(step.links.map(linking).join('\n'), tree);
      continue;
    }
    const run = removed.has(step.folder) ? dropped(step) : await runScript(step, runs, tree).catch(notStarted(step));
    runs.push(run);
    if (!run.exit || run.ending.kind === 'ran' || !step.removedOnFailure) continue;
    for (const folder of step.removedOnFailure) removed.add(folder);
    const folders = step.removedOnFailure.map(quote).join(' ');
    await changeTree(`chmod -R u+rwx ${folders} || :; rm -rf ${folders} || :`, tree);
  }
  return { staged, runs };
}

/** Each build gets a sandbox in which it can write to its own folder alone. */
async function buildFromSource(
  staged: Staged,
  finish: NonNullable<Staged['build']>,
  permit: Permit,
  context: RunContext,
): Promise<Build> {
  const { runScript } = await import('./drive.ts');
  const runs: ScriptRun[] = [];
  const confined: RunBuild = async (script, folder) => {
    const tree = {
      staged: { ...staged, root: script.folder, mounts: [folder] },
      permit,
      context,
      node: process.versions.node,
    };
    const run = await runScript(script, [], tree).catch(notStarted(script));
    runs.push(run);
    const { ending } = run;
    if (ending.kind === 'ran') return undefined;
    // A build that failed is a finding of its own.
    const how = ending.kind === 'unfinished' ? `did not finish: ${ending.reason}` : 'failed';
    return { status: 'unsupported', reason: `the build of ${script.package} ${how}` };
  };
  const staging = await finish(confined, permit.exact);
  return staging.status === 'staged' ? { staged: staging.staged, runs } : { staged, runs, failure: staging };
}

const linking = ({ link, text }: BinLink): string =>
  `(mkdir -p ${quote(dirname(link))} && cd ${quote(dirname(link))} && chmod +x ${quote(text)} && ln -s ${quote(text)} ${quote(link)}) || :`;

const dropped = (script: InstallScript): ScriptRun => ({ script, ending: { kind: 'dropped' } });

const notStarted =
  (script: InstallScript) =>
  (error: unknown): ScriptRun => {
    // `usage` is a tree that cannot be made writable. A fault in the options comes up again at the workload's own launch.
    if (!(error instanceof PlugproofError) || !['unavailable', 'usage'].includes(error.code)) throw error;
    return { script, ending: { kind: 'unfinished', reason: error.message } };
  };
