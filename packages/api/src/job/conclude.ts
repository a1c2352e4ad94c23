import {
  type Area,
  areaOf,
  type Finding,
  INSTALL_SCRIPTS,
  type Inventory,
  isObject,
  type NotChecked,
  type Report,
  type RuleInfo,
  redact,
  redactDeep,
  type ServerReport,
} from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { assembleReport, type Draft, type DraftTarget, type Sifted } from '@plugproof/policy';
import { applyRules, staticRules, stopsServer, trustScore } from '@plugproof/rules';
import { VERSION } from '../version.ts';
import { compatibilityOf } from './compatibility.ts';
import { type Examined, wants } from './examine.ts';
import type { Job } from './job.ts';
import { lapsedWaivers } from './lapsed-waivers.ts';

/** What running a target's servers, or not running them, added. */
export interface Ran {
  readonly servers: readonly ServerReport[];
  /** All of the target's findings, the static ones included. */
  readonly findings: readonly Finding[];
  readonly notChecked: readonly NotChecked[];
  readonly areas: readonly Area[];
}

export interface Concluded extends Sifted {
  readonly target: DraftTarget;
  readonly notChecked: readonly NotChecked[];
}

export function concludeTarget(examined: Examined, ran: Ran, job: Job): Concluded {
  const { found, target, scope, foreign } = examined;
  const sifted = job.sieve.sift(ran.findings);
  // A baseline excuses old findings from failing the run, but they still bear on trust.
  const counted = [...sifted.findings, ...sifted.waived.filter(({ waiver }) => waiver.by === 'baseline')];
  const trust = trustScore(counted);
  const minimum = job.options.minTrust ?? job.config.value.minTrust;
  const distrust = minimum === undefined ? [] : applyRules(staticRules, { trust: { ...trust, minimum } }, scope);
  const compatibility = compatibilityOf(target, ran.findings, foreign, ran.findings.filter(stopsServer));
  const judged = found.source !== undefined && compatibility.length > 0;
  const areas = [...examined.areas, ...ran.areas, ...(judged ? (['compatibility'] as const) : [])];
  const scored = minimum !== undefined || wants(job, 'security') || wants(job, 'dependencies');
  const shown = (finding: Finding) => wants(job, areaOf(finding.rule));
  return {
    target: {
      name: target.name,
      version: target.version,
      path: found.path,
      formats: target.formats,
      areas: areas.filter((area) => wants(job, area)).map((area) => ({ area })),
      compatibility: (found.source || ran.areas.length > 0) && wants(job, 'compatibility') ? compatibility : [],
      trust: areas.includes('security') && scored ? trust : undefined,
      inventory: found.source && inventoryOf(target),
      servers: ran.servers,
    },
    findings: [...sifted.findings.filter(shown), ...distrust],
    waived: sifted.waived.filter(shown),
    notChecked: [...examined.notChecked, ...ran.notChecked].filter(({ area }) => !area || wants(job, area)),
  };
}

export function concludeJob(
  job: Job,
  targets: readonly Concluded[],
  {
    liveRules = [],
    ...rest
  }: Pick<Draft, 'command' | 'plan' | 'scenario'> & {
    liveRules?: readonly RuleInfo[];
  },
): Report {
  const { only, shard, failOn } = job.options;
  const rules = [...staticRules, ...liveRules];
  return assembleReport({
    ...rest,
    tool: { name: 'plugproof', version: VERSION },
    failOn: failOn ?? job.config.value.failOn ?? 'error',
    findings: [...targets.flatMap((each) => each.findings), ...lapsedWaivers(job, rules, liveRules.length > 0)],
    waived: targets.flatMap((each) => each.waived),
    notChecked: [
      ...job.ignored,
      ...(only ? [{ what: 'the other areas', reason: `--only ${only.join(',')}` }] : []),
      ...targets.flatMap((each) => each.notChecked),
    ],
    targets: targets.map((each) => each.target),
    rules,
    shard,
  });
}

function inventoryOf({ components, hooks, packageJson }: Target): Inventory {
  const texts = (value: unknown) =>
    Object.entries(isObject(value) ? value : {}).filter(
      (entry): entry is [string, string] => typeof entry[1] === 'string',
    );
  const sorted = (items: string[]) => [...new Set(items)].sort();
  return {
    skills: sorted(components.filter(({ kind }) => kind === 'skill').map(({ name }) => name)),
    hooks: sorted(
      hooks.map(({ event, type, command, url }) => redact(`${event}: ${command?.value ?? url?.value ?? type}`)),
    ),
    installScripts: redactDeep(
      Object.fromEntries(texts(packageJson?.scripts).filter(([name]) => INSTALL_SCRIPTS.includes(name))),
    ),
    dependencies: redactDeep(
      Object.fromEntries([...texts(packageJson?.dependencies), ...texts(packageJson?.optionalDependencies)]),
    ),
  };
}
