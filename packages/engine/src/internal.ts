// The stages of a gate. They are for @plugproof/api, and not covered by the promise of compatibility.

export { admitPlan, auditAdmission, requireAdmitted } from './admit/admit.ts';
export { rememberApproval } from './admit/approvals.ts';
export { attest, hideKeyFrom, prepareAttestation } from './attest/attest.ts';
export { prepareSigning, type Signing, type SigningOptions } from './attest/signing.ts';
export * from './attest/verify.ts';
export { compareReports, diffReports } from './conclude/compare.ts';
export { type Conclusions, concludeReport } from './conclude/report.ts';
export { readIfSaved, readReport } from './conclude/saved-report.ts';
export { concludeRun, concludeUnrun } from './conclude/target.ts';
export type { Context, ProgressEvent } from './context.ts';
export { type Inspected, inspectEach, inspectTargets } from './inspect/inspect.ts';
export { type Screening, screenFiles } from './inspect/screening.ts';
export { pathWithin, realPath, writablePath } from './paths.ts';
export { type PlannedRun, planTargets } from './plan/plan.ts';
export { configWord, secretsIn } from './resolve/direct-targets.ts';
export { loadWithListings } from './resolve/listings.ts';
export { loadTargets } from './resolve/load.ts';
export { readRegistryEntries } from './resolve/registry-entry.ts';
export { resolveTargets } from './resolve/resolve.ts';
export { openRunContext, type RunContext } from './run/context.ts';
export { judgeRuns, runWorkloads } from './run/run.ts';
export { fromSandboxError } from './run/sandbox-error.ts';
export type * from './settings.ts';
export { type Callable, callServers } from './workloads/server/calls.ts';
export { judgeCalls } from './workloads/server/judge-calls.ts';
export { readRequest, runnerOptions } from './workloads/server/request-file.ts';
export { checkScenario, loadScenario, runScenario, type Scenario } from './workloads/server/scenario.ts';
