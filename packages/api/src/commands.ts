// Each function loads its code on first use, so that `check` never pays for the sandbox, the probe or signing.
import type { Report } from '@plugproof/core';
import type { ApproveOptions, ApproveResult, Offer } from './approve/types.ts';
import type { AskOptions, AskResult } from './ask.ts';
import type { FixOptions, LockedOptions } from './check.ts';
import { type CommonOptions, withContext } from './context.ts';
import type { DiffOptions } from './diff.ts';
import type { DoctorOptions, DoctorReport } from './doctor.ts';
import type { RuleExplanation } from './explain.ts';
import type { GateOptions } from './gate.ts';
import type { ImportOptions, ImportResult } from './import.ts';
import type { InitOptions, InitResult } from './init.ts';
import type { KeygenOptions, KeygenResult } from './keygen.ts';
import type { PlanOptions, PlanReport } from './plan.ts';
import type { ReportOptions } from './report.ts';
import type { RunOptions } from './run.ts';
import type { RunResult } from './run-outputs.ts';
import type { ServeOptions, ServeResult } from './serve.ts';
import type { CheckOptions } from './settings/options.ts';
import type { SyncOptions, SyncResult } from './sync.ts';
import type { Verification, VerifyOptions } from './verify.ts';

/** Judges what will ship from its files alone. It starts nothing, and uses no network for a local target. */
export const check = async (options: CheckOptions & FixOptions & LockedOptions & CommonOptions = {}): Promise<Report> =>
  (await import('./check.ts')).check(options);

/** The main job: check, run confined, probe, decide and sign. */
export const gate = async (options: GateOptions & CommonOptions = {}): Promise<Report> =>
  (await import('./gate.ts')).gate(options);

/** What `gate` would run, the policy's decision and the digest to approve. It starts nothing. */
export const plan = async (options: PlanOptions & CommonOptions = {}): Promise<PlanReport> =>
  (await import('./plan.ts')).plan(options);

/** Writes a key pair, and never over an existing one. */
export const keygen = async (options: KeygenOptions): Promise<KeygenResult> =>
  (await import('./keygen.ts')).keygen(options);

/** Checks evidence, an audit log or both. */
export const verify = async (options: VerifyOptions): Promise<Verification> =>
  (await import('./verify.ts')).verify(options);

/** Shows or mends version drift. */
export const sync = async (options: SyncOptions & CommonOptions = {}): Promise<SyncResult> =>
  (await import('./sync.ts')).sync(options);

/** What changed between two reports, evidence files or targets. */
export const diff = async (options: DiffOptions & CommonOptions): Promise<Report> =>
  (await import('./diff.ts')).diff(options);

/** Turns a registry entry into a server configuration. */
export const importServer = async (options: ImportOptions & CommonOptions): Promise<ImportResult> =>
  (await import('./import.ts')).importServer(options);

/** Makes the calls of a request, and reports each result with its provenance. */
export const run = async (options: RunOptions): Promise<RunResult> => (await import('./run.ts')).run(options);

/** Has a model plan the request, then runs it. */
export const ask = async (options: AskOptions): Promise<AskResult> => (await import('./ask.ts')).ask(options);

/** Merges saved reports. */
export const report = async (options: ReportOptions & CommonOptions): Promise<Report> =>
  (await import('./report.ts')).report(options);

/** Writes a configuration and, if asked, a workflow. */
export const init = async (options: InitOptions & CommonOptions = {}): Promise<InitResult> =>
  (await import('./init.ts')).init(options);

/** Launches a trivial command on each of this platform's sandboxes. */
export const doctor = async (options: DoctorOptions & CommonOptions = {}): Promise<DoctorReport> =>
  (await import('./doctor.ts')).doctor(options);

/** The rule with this id or name, the rules of an area, or all rules. */
export const explain = async (
  options: { readonly rule?: string } & Pick<CommonOptions, 'signal'> = {},
): Promise<RuleExplanation[]> =>
  withContext('explain', options, async () => (await import('./explain.ts')).explain(options));

/** Gates a server and, on a pass, records it in the lock, so that `serve` can run it. */
export const approve = async (options: ApproveOptions & CommonOptions): Promise<ApproveResult> =>
  (await import('./approve/approve.ts')).approve(options);

/** The servers that this user's hosts start without a lock. `approve` takes each by its name, as `installed`. */
export const unlockedServers = async (options: CommonOptions = {}): Promise<Offer[]> =>
  (await import('./approve/approve.ts')).offers(options);

/** Runs a locked server, confined, and relays MCP between it and a pair of streams. */
export const serve = async (options: ServeOptions): Promise<ServeResult> => (await import('./serve.ts')).serve(options);
