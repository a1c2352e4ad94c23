import type { Area, Finding, NotChecked, ServerReport } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import type { DraftTarget } from '@plugproof/policy';
import { type Settled, settleTarget, type WaiverResult, type WorkloadOutcome } from '@plugproof/policy/internal';
import { applyRules, staticRules, trustScore } from '@plugproof/rules';
import {
  contentsOf,
  distinctServers,
  hookGaps,
  hostMatrix,
  inventoryOf,
  unrunGaps,
  unstartedEntry,
} from '@plugproof/rules/internal';
import type { Inspected } from '../inspect/inspect.ts';
import type { JudgingSettings } from '../settings.ts';

/** One target's part of the report. */
export interface ConcludedTarget extends WaiverResult {
  readonly target: DraftTarget;
  readonly notChecked: readonly NotChecked[];
  /** Also those in the areas that `--only` leaves out, since they too use up a waiver. */
  readonly allWaived: readonly Finding[];
}

/** For a target whose workloads were run, or tried. `outcomes` may hold those of other targets too. */
export function concludeRun(
  inspected: Inspected,
  outcomes: readonly WorkloadOutcome[],
  settings: JudgingSettings,
  secrets: readonly string[] = [],
): ConcludedTarget {
  const own = outcomes.filter(({ target }) => target === inspected.found.path);
  const gaps = [...unreadFileGaps(inspected), ...unknownCodeGaps(inspected, own), ...unrunGaps(inspected.target)];
  return concludeTarget(inspected, own, gaps, settings, secrets);
}

/** A project is a target for its agent files alone. Its own code may be a server that no manifest tells us how to start. */
function unknownCodeGaps({ target: { formats } }: Inspected, outcomes: readonly WorkloadOutcome[]): NotChecked[] {
  if (outcomes.length > 0 || !formats.includes('project')) return [];
  const reason = 'there is no package, server or hook here to run; to gate a server, give its command after --';
  return [{ code: 'server-not-started', what: "the project's own code", reason, required: true }];
}

/** A manifest that a host cannot parse may declare servers and hooks, of which we then know nothing. */
const unreadFileGaps = ({ findings }: Inspected): NotChecked[] =>
  findings
    .filter(({ rule, severity, effect }) => UNPARSED.includes(rule) && severity === 'error' && effect)
    .map(({ file }) => ({
      code: 'unread-file',
      what: `what ${file} declares`,
      reason: 'a host cannot read that file',
    }));

const UNPARSED = ['manifest/invalid-json', 'manifest/invalid-toml'];

/**
 * For a target that was judged by its files alone. `reason` says why nothing ran. A gate gives its `secrets`, and
 * its files are then recorded for later comparison, which `check` does not pay for.
 */
export function concludeUnrun(
  inspected: Inspected,
  reason: string,
  settings: JudgingSettings,
  secrets?: readonly string[],
): ConcludedTarget {
  const { found, target } = inspected;
  const outcomes = distinctServers(target).map((server) => ({
    target: found.path,
    server: unstartedEntry(server, reason),
    findings: [],
    notChecked: [],
  }));
  const gaps: NotChecked[] = outcomes.length > 0 ? [{ code: 'not-run', what: 'protocol and behaviour', reason }] : [];
  return concludeTarget(inspected, outcomes, [...gaps, ...hookGaps(target, reason)], settings, secrets);
}

function concludeTarget(
  inspected: Inspected,
  outcomes: readonly WorkloadOutcome[],
  gaps: readonly NotChecked[],
  settings: JudgingSettings,
  secrets: readonly string[] | undefined,
): ConcludedTarget {
  const { found, target, scope, foreign } = inspected;
  const { only, minTrust: minimum } = settings;
  const isShown = (area: Area) => !only || only.includes(area);
  const notChecked = [...inspected.notChecked, ...gaps.map((gap) => ({ ...gap, target: found.path }))];
  const settled = settleTarget({ findings: inspected.findings, notChecked }, outcomes, settings);

  // A baseline excuses old findings from failing the run, but they still bear on trust.
  const { findings: counted, waived: allWaived } = settled.everyArea;
  const unwaived = [...counted, ...allWaived.filter(({ waiver }) => waiver.by === 'baseline')];
  const trust = trustScore(unwaived.filter(({ fingerprint }) => !inspected.ofSetUp?.has(fingerprint)));
  const distrust = minimum === undefined ? [] : applyRules(staticRules, { trust: { ...trust, minimum } }, scope);
  const showsTrust = minimum !== undefined || isShown('security') || isShown('dependencies');

  const isPackage = found.kind === 'package';
  const contents =
    isPackage &&
    secrets &&
    contentsOf(target, {
      published: found.source.ecosystem !== undefined,
      installed: installedWith(target, outcomes),
      secrets,
    });
  const compatibility = hostMatrix(target, settled.beforeWaivers, foreign, settled.servers);
  const live = liveAreas(settled.servers);
  const areas: Area[] = [
    ...inspected.areas,
    ...live,
    ...scriptAreas(target, settled),
    ...(isPackage && compatibility.length > 0 ? ['compatibility' as const] : []),
  ];
  return {
    target: {
      name: target.name,
      version: target.version,
      path: found.path,
      commit: isPackage ? found.source.commit : undefined,
      coming: inspected.coming,
      stamped: inspected.stamped,
      formats: target.formats,
      areas: areas.filter(isShown).map((area) => ({ area })),
      compatibility: (isPackage || live.length > 0) && isShown('compatibility') ? compatibility : [],
      trust: areas.includes('security') && showsTrust ? trust : undefined,
      inventory: isPackage ? { ...inventoryOf(target), ...contents } : undefined,
      servers: settled.servers,
      hooks: settled.hooks.length > 0 ? settled.hooks : undefined,
      installScripts: settled.installScripts.length > 0 ? settled.installScripts : undefined,
    },
    findings: [...settled.findings, ...distrust, ...(inspected.denials ?? [])],
    waived: settled.waived,
    notChecked: settled.notChecked,
    allWaived,
  };
}

/** Undefined if nothing was installed. A package that a launcher fetches counts, and the target's own does not. */
function installedWith({ name, packageJson }: Target, outcomes: readonly WorkloadOutcome[]) {
  const installs = outcomes.flatMap(({ installed }) => (installed ? [installed] : []));
  return installs.length > 0
    ? installs.flat().filter((each) => !each.own || ![name, packageJson?.name].includes(each.name))
    : undefined;
}

/** The areas that were looked at by running a server. */
function liveAreas(servers: readonly ServerReport[]): Area[] {
  const probed = servers.filter(({ outcome }) => outcome === 'probed');
  if (probed.length === 0) return [];
  return ['security', 'compatibility', 'protocol', ...(probed.some(wasObserved) ? ['behaviour' as const] : [])];
}

function scriptAreas(target: Target, { hooks }: Settled): Area[] {
  const hasHooks = target.hooks.length > 0 || hooks.length > 0;
  return [...(hasHooks ? ['hooks' as const] : []), ...(hooks.some(wasObserved) ? ['behaviour' as const] : [])];
}

const wasObserved = ({ behaviour }: Pick<ServerReport, 'behaviour'>): boolean =>
  Object.values(behaviour?.channels ?? {}).some((coverage) => coverage !== 'not-observed');
