// Stored approvals rest on the exact JSON that is digested here, so it must never change within a format version.
import { digestOf } from '@plugproof/core';
import { mapLaunch, mapValues, spell } from '@plugproof/core/internal';
import type { Plan, ServerPlan } from './plan.ts';
import type { Workload, WorkloadPlan } from './workload.ts';

const FORMAT_VERSION = 1;

/** What installing found for one server. `portable` takes this machine's paths out of a string. */
export interface Code {
  readonly digest?: string;
  readonly portable?: (text: string) => string;
}

/** Adds the digests. They leave out where the target lies and the values of secrets, which differ between machines. */
export function sealPlan(plan: Plan, code: readonly Code[]): Plan {
  const { formatVersion, decision, sandbox } = plan;
  const servers = plan.servers.map((server, index) => ({
    ...server,
    ...digestsOf(server, sandbox, code[index] ?? {}),
  }));
  return { formatVersion, digest: planDigest(sandbox, servers), decision, sandbox, servers };
}

export function sealWorkload(workload: Workload, code: Code & { readonly hasInstallScripts?: boolean }): Workload {
  const spelt = { ...workload, launch: mapLaunch(workload.launch, spell), values: mapValues(workload.values, spell) };
  const sealed = { ...workload, ...digestsOf(spelt, workload.sandbox, code) };
  // Whoever approved this code while its install scripts were never run has not approved running them.
  const digest = code.hasInstallScripts ? digestOf([sealed.digest, 'install scripts']) : sealed.digest;
  const then = isNewlyInstalled(workload) ? digestsOf(spelt, workload.sandbox, {}).digest : sealed.digest;
  return digest === then ? sealed : { ...sealed, scriptsOffDigest: then, digest };
}

/** plugproof 0.1 installed only npm packages. It digested the command of any other launcher, and never started it. */
export const isNewlyInstalled = ({ installs }: Workload): boolean =>
  installs.some((install) => 'ecosystem' in install && install.ecosystem !== 'npm');

/** Nor did it plan the script of a package that it could not install. */
const wasPlanned = (workload: Workload): boolean =>
  workload.kind === 'server' && !(workload.launch.kind === 'bin' && isNewlyInstalled(workload));

/** `workloads` are the plan's own, each sealed. */
export const withSealedWorkloads = (plan: WorkloadPlan, workloads: readonly Workload[]): WorkloadPlan => ({
  ...plan,
  workloads,
  digest: planDigest(plan.sandbox, workloads),
  serversDigest: planDigest(
    plan.sandbox,
    workloads.filter(wasPlanned).map((each) => ({ digest: each.scriptsOffDigest ?? each.digest })),
  ),
});

function digestsOf(server: ServerPlan, sandbox: Plan['sandbox'], { digest, portable = (text) => text }: Code) {
  const { name, launch, variables, values, secrets, network, calls, allowedTools, sharedPaths } = server;
  const covered = JSON.stringify(
    { name, launch, variables, values, secrets, network, calls, allowedTools, sharedPaths },
    (_, value) => (typeof value === 'string' ? portable(value) : value),
  );
  return { code: digest, digest: digestOf([FORMAT_VERSION, sandbox, JSON.parse(covered), digest]) };
}

const planDigest = (sandbox: Plan['sandbox'], sealed: readonly { readonly digest?: string }[]): string =>
  digestOf([FORMAT_VERSION, sandbox, sealed.map(({ digest }) => digest).sort()]);
