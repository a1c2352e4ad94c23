import type { Behaviour } from './behaviour.ts';
import { combineBehaviour } from './combine-behaviour.ts';
import type { HookReport } from './hook-report.ts';
import type { Report } from './report.ts';
import type { InstallScriptReport, ScriptReport } from './script-report.ts';

export const hooksOf = ({ targets }: Pick<Report, 'targets'>): HookReport[] =>
  targets.flatMap(({ hooks = [] }) => hooks);

export const installScriptsOf = ({ targets }: Pick<Report, 'targets'>): InstallScriptReport[] =>
  targets.flatMap(({ installScripts = [] }) => installScripts);

/** Such as `the Stop hook` or `sqlite3's install script`. */
export function scriptName(script: Pick<HookReport, 'event' | 'file'> | InstallScriptReport): string {
  if ('package' in script) return `${script.package}'s ${script.script} script`;
  return script.event === 'inline-shell' ? `inline shell in ${script.file}` : `the ${script.event} hook`;
}

/** What several scripts did, as one record whose phases are their names. Undefined if none was started. */
export function behaviourOfScripts(scripts: readonly (HookReport | InstallScriptReport)[]): Behaviour | undefined {
  const records = scripts.flatMap((script) => (script.behaviour ? inPhase(script.behaviour, scriptName(script)) : []));
  return records.length > 0 ? combineBehaviour(records) : undefined;
}

const inPhase = (behaviour: Behaviour, phase: string): Behaviour =>
  Object.fromEntries(
    Object.entries(behaviour).map(([key, value]) => [
      key,
      Array.isArray(value) ? value.map((event) => ({ ...event, phase })) : value,
    ]),
  ) as unknown as Behaviour;

export const hasRun = ({ outcome }: ScriptReport): boolean => outcome === 'ran';

/** A report as it is saved or signed. The same input must give the same file, so the time that a hook took stays out. */
export const withoutTimes = (report: Report): Report => ({
  ...report,
  targets: report.targets.map((target) =>
    target.hooks ? { ...target, hooks: target.hooks.map(({ milliseconds, ...hook }) => hook) } : target,
  ),
});
