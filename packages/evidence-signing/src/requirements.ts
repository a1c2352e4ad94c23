import type { Report, ServerReport } from '@plugproof/core';
import {
  countServers,
  hasRun,
  hasUnwaivedFailure,
  hooksOf,
  installScriptsOf,
  isProbed,
  plural,
  scriptName,
} from '@plugproof/core/internal';
import { type Check, failed, passed } from './check.ts';

const NOT_READY: Readonly<Record<string, string>> = {
  fail: 'the gate failed',
  refused: 'the gate was refused by policy',
  incomplete: 'the gate was incomplete',
};

type Targets = Pick<Report, 'targets' | 'notChecked'>;

const hasUnrunHooks = ({ notChecked }: Targets): boolean => notChecked.some(({ code }) => code === 'hooks-not-run');

const scriptsOf = (report: Targets) => [...hooksOf(report), ...installScriptsOf(report)];

const named = (scripts: ReturnType<typeof scriptsOf>): string => [...new Set(scripts.map(scriptName))].join(', ');

/** Such as `1 server and 2 hooks`. */
const whatRan = (report: Targets): string =>
  [[countServers(report), 'server'] as const, [hooksOf(report).length, 'hook'] as const]
    .flatMap(([count, noun]) => (count > 0 ? plural(count, noun) : []))
    .join(' and ');

const serversOf = ({ targets }: Targets): ServerReport[] => targets.flatMap((target) => target.servers);

const listed = <Entry extends { readonly name: string }>(
  servers: readonly Entry[],
  why: (server: Entry) => string,
): string => [...new Set(servers.map((server) => `${server.name} (${why(server)})`))].join(', ');

export function checkVerdict(report: Report): Check {
  const reason = whyNotReady(report);
  if (reason) return failed('verdict', 'not-ready', `not ready: ${reason}`);
  const [count, hooks] = [countServers(report), hooksOf(report)];
  const facts = [
    count > 0 && `${countServers(report, isProbed)} of ${plural(count, 'server')} probed`,
    hooks.length > 0 && `${hooks.filter(hasRun).length} of ${plural(hooks.length, 'hook')} ran`,
    report.waived.length > 0 && `${plural(report.waived.length, 'finding')} waived`,
    report.shard && `shard ${report.shard.index} of ${report.shard.count}`,
  ].filter(Boolean);
  return passed('verdict', `the gate passed${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`);
}

/** The outcomes are read as well as the verdict, because plugproof 0.1 could sign a pass for a server that had failed. */
function whyNotReady(report: Report): string | undefined {
  const unpassed = [report, ...report.targets].find(({ verdict }) => verdict !== 'pass');
  if (unpassed) return NOT_READY[unpassed.verdict] ?? 'the verdict is unknown';
  // A split into more shards than there are targets leaves some shards empty.
  if (report.targets.length === 0 && !report.shard) return 'the gate tested no target';
  const failures = serversOf(report).filter(hasUnwaivedFailure);
  if (failures.length > 0) return `a server failed: ${listed(failures, ({ reason }) => reason ?? 'no reason given')}`;
  const failedScripts = scriptsOf(report).filter(hasUnwaivedFailure);
  if (failedScripts.length > 0) return `${named(failedScripts)} failed`;
  const gap = report.notChecked.find(({ required }) => required);
  return gap && `a required check was not made: ${gap.what} (${gap.reason})`;
}

export function checkSandbox(report: Targets): Check {
  const servers = serversOf(report);
  const unconfined = servers.filter((server) => server.sandbox?.verified !== true);
  if (unconfined.length > 0) {
    const why = (server: ServerReport) =>
      server.sandbox
        ? `sandbox ${server.sandbox.backend}`
        : server.outcome === 'not-started'
          ? 'not started'
          : 'no sandbox';
    return failed('sandbox', 'no-sandbox', `did not run in a verified sandbox: ${listed(unconfined, why)}`);
  }
  const hooks = hooksOf(report);
  const loose = hooks.filter(({ sandbox }) => sandbox?.verified !== true);
  if (loose.length > 0 || (hooks.length === 0 && hasUnrunHooks(report)))
    return failed('sandbox', 'no-sandbox', `did not run in a verified sandbox: ${named(loose) || 'its hooks'}`);
  const backends = new Set([...servers, ...hooks].map(({ sandbox }) => sandbox?.backend));
  if (backends.size === 0) return passed('sandbox', 'the target has no server or hook, so nothing ran');
  return passed('sandbox', `${whatRan(report)} ran in a verified sandbox (${[...backends].join(', ')})`);
}

/** A gate can pass on the files alone, with `--no-run`. */
export function checkProbed(report: Targets): Check {
  const unprobed = serversOf(report).filter((server) => !isProbed(server));
  if (unprobed.length > 0)
    return failed(
      'runtime',
      'not-run',
      `not run and probed: ${listed(unprobed, ({ outcome }) => outcome.replace('-', ' '))}`,
    );
  const hooks = hooksOf(report);
  const unrun = hooks.filter((hook) => !hasRun(hook));
  if (unrun.length > 0 || hasUnrunHooks(report))
    return failed('runtime', 'not-run', `not run to the end: ${named(unrun) || 'its hooks'}`);
  const count = countServers(report);
  const facts = [
    count > 0 && `${plural(count, 'server')} ran and answered the probe`,
    hooks.length > 0 && `${plural(hooks.length, 'hook')} ran`,
  ].filter(Boolean);
  return passed('runtime', facts.join('; ') || 'the target has no server or hook, so nothing ran');
}

/** A declared runtime is only the operator's word, so it never counts. */
export function checkRuntime(report: Targets, runtime: string): Check {
  const seen = ({ sandbox }: Pick<ServerReport, 'sandbox'>) =>
    [sandbox?.runtime?.detected, sandbox?.verified ? sandbox.backend : undefined].filter((name) => name !== undefined);
  const all = [...serversOf(report), ...hooksOf(report).map((hook) => ({ ...hook, name: scriptName(hook) }))];
  if (all.length === 0) return failed('runtime', 'other-runtime', `no server ran, so none ran in ${runtime}`);
  const others = all.filter((each) => !seen(each).some((name) => name.toLowerCase() === runtime.toLowerCase()));
  if (others.length === 0) return passed('runtime', `${whatRan(report)} ran in ${runtime}`);
  const names = listed(others, (server) => seen(server).join(', ') || 'none detected');
  return failed('runtime', 'other-runtime', `did not run in ${runtime}: ${names}`);
}

const CLOCK_SKEW_MS = 5 * 60_000;

export function checkAge(createdAt: string, maxAgeMs: number, now: Date): Check {
  const age = now.getTime() - Date.parse(createdAt);
  if (!(age >= -CLOCK_SKEW_MS)) return failed('age', 'too-old', `its date, ${createdAt}, is not in the past`);
  return age > maxAgeMs
    ? failed('age', 'too-old', `too old: signed ${inWords(age)} ago, and the limit is ${inWords(maxAgeMs)}`)
    : passed('age', `signed ${inWords(Math.max(age, 0))} ago`);
}

function inWords(ms: number): string {
  const units = [
    ['day', 86_400_000],
    ['hour', 3_600_000],
    ['minute', 60_000],
  ] as const;
  const [unit, size] = units.find(([, each]) => ms >= each) ?? ['second', 1000];
  return plural(Math.round((ms / size) * 10) / 10, unit);
}
