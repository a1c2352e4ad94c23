import { type Finding, type Report, SEVERITIES } from '@plugproof/core';
import { countServers, hooksOf, installScriptsOf, isProbed, plural } from '@plugproof/core/internal';
import { adviceRows } from './advice.ts';
import { howManyRan, isBuild } from './scripts.ts';
import { isConfined } from './server.ts';
import { type Phrase, phrase, type Row, VERDICT_TONES } from './tone.ts';
import { groupBy, joined, someOf, unique } from './words.ts';

/** `2 errors, 1 note`, or nothing. */
export const countFindings = (findings: readonly Pick<Finding, 'severity'>[]): string =>
  joined(
    SEVERITIES.map((severity) => {
      const count = findings.filter((finding) => finding.severity === severity).length;
      return count > 0 && plural(count, severity);
    }),
    ', ',
  );

/** What follows the verdict on its line. */
export function verdictSummary(report: Report): string {
  const { findings, targets, waived, shard } = report;
  const servers = targets.flatMap((target) => target.servers);
  const missed = report.notChecked.filter((item) => item.required).length;
  const failed = targets.filter((target) => target.verdict === 'fail').length;
  const changes = targets.flatMap((target) => target.changes?.items ?? []);
  const breaking = changes.filter(({ needs }) => needs === 'major').length;
  const files = targets.flatMap((target) => Object.values(target.changes?.files ?? {}).flat()).length;
  const scenarios = [report, ...targets].flatMap(({ scenario }) => scenario?.verdict ?? []);
  // In a diff, the notes are the changes over again.
  const counted = report.command === 'diff' ? findings.filter(({ severity }) => severity !== 'note') : findings;
  const strict = report.failOn === 'warning' && findings.some((finding) => finding.severity === 'warning');
  return joined([
    report.plan?.admitted === false &&
      (servers.every(({ outcome }) => outcome === 'not-started') ? 'nothing was started' : 'the plan was refused'),
    report.command === 'diff' &&
      (changes.length > 0 || files === 0) &&
      `${plural(changes.length, 'change')}${breaking ? `, ${breaking} breaking` : ''}`,
    report.command === 'diff' && files > 0 && plural(files, 'file differs', 'files differ'),
    `${countFindings(counted) || (counted === findings ? 'no findings' : 'no error or warning')}${strict ? ' (warnings fail)' : ''}`,
    report.fixes?.written && `${plural(report.fixes.files.length, 'file')} mended`,
    scenarios.length > 0 && `${scenarios.length > 1 ? 'scenarios' : 'scenario'}: ${unique(scenarios).join(', ')}`,
    waived.length > 0 && `${waived.length} waived`,
    missed > 0 && `${plural(missed, 'check')} could not be made`,
    targets.length > 1 && (failed ? `${failed} of ${targets.length} targets failed` : `${targets.length} targets`),
    report.command === 'gate' && whatRan(report),
    report.command === 'check' && 'static checks only',
    shard && `shard ${shard.index} of ${shard.count}`,
  ]);
}

/** A pass is worth only as much as what ran, so a gate always says that. */
function whatRan(report: Report): string {
  const all = countServers(report);
  const failed = all - countServers(report, ({ outcome }) => outcome !== 'failed');
  const probed = `${countServers(report, isProbed)} of ${plural(all, 'server')} probed`;
  const calls = report.targets.flatMap(({ servers }) => servers.flatMap((server) => server.calls ?? []));
  const unreached = calls.filter(({ kind, code }) => kind === 'tool' && code === 'not-called').length;
  const hooks = hooksOf(report);
  const builds = installScriptsOf(report).filter(isBuild);
  const scripts = installScriptsOf(report).filter((each) => !isBuild(each));
  const hasUnlistedHooks = hooks.length === 0 && report.notChecked.some(({ code }) => code === 'hooks-not-run');
  return joined([
    all > 0 ? joined([probed, failed > 0 && `${failed} failed`], ', ') : hooks.length === 0 && 'no server to run',
    unreached > 0 && `${plural(unreached, 'tool')} not called`,
    hooks.length > 0 && howManyRan(hooks, 'hook'),
    hasUnlistedHooks && 'hooks not run',
    builds.length > 0 && howManyRan(builds, 'build'),
    scripts.length > 0 && howManyRan(scripts, 'install script'),
  ]);
}

/** Every format shows these beside the verdict, whatever it leaves out. */
export function sandboxWarnings(report: Report): string[] {
  const loose = report.targets.flatMap((target) => target.servers).filter((server) => !isConfined(server));
  return groupBy(loose, (server) => server.sandbox?.backend ?? '').map((servers) => {
    const names = someOf(unique(servers.map((server) => server.name)), 3);
    const backend = servers[0].sandbox?.backend;
    return backend === 'none'
      ? `NO SANDBOX: ${names} ran unconfined (--sandbox none)`
      : `SANDBOX NOT VERIFIED: ${names} ran in a boundary that plugproof could not verify (--sandbox ${backend})`;
  });
}

const APPROVALS = {
  'not-needed': undefined,
  flags: 'granted by flags',
  digest: 'approved by digest',
  remembered: 'approved earlier with plan --accept',
  missing: 'approval is missing',
  stale: 'the approval is stale: the plan has changed',
} as const;

/** A plan that needed nobody's consent is not worth a line. */
function planRows({ plan, targets }: Report): Row[] {
  if (!plan || (plan.admitted && plan.approval === 'not-needed')) return [];
  const refusedLater = targets.some(({ servers }) => servers.some(({ refused }) => refused));
  const state = joined([
    plan.admitted ? (refusedLater ? 'admitted, then refused at launch' : 'admitted') : 'refused',
    `decision: ${plan.decision}`,
    APPROVALS[plan.approval],
  ]);
  const lines = [
    phrase(state, plan.admitted && !refusedLater ? 'plain' : 'bad'),
    ...plan.reasons.map((reason) => phrase(reason)),
  ];
  if (plan.digest) lines.push(phrase(`digest ${plan.digest}`, 'muted'));
  if (plan.digest && !plan.admitted && plan.decision !== 'deny' && ['missing', 'stale'].includes(plan.approval)) {
    lines.push(phrase(`Read it with "plugproof plan", then pass --approve ${plan.digest}`));
  }
  return [{ label: 'Plan', lines }];
}

function scenarioRows({ scenario, path }: Pick<Report, 'scenario'> & { readonly path?: string }): Row[] {
  if (!scenario) return [];
  const { verdict, goal, claims, gaps, expectations } = scenario;
  const unmet = expectations.filter(({ status }) => status === 'fail');
  const counts = joined(
    [
      plural(claims.length, 'result'),
      expectations.length > 0 &&
        `${expectations.length - unmet.length} of ${plural(expectations.length, 'expectation')} met`,
      gaps.length > 0 && plural(gaps.length, 'gap'),
    ],
    ', ',
  );
  const lines = [
    phrase(joined([`${verdict}: ${goal}`, counts, path]), VERDICT_TONES[verdict]),
    ...unmet.map(({ id, message }) => phrase(`step ${id}: ${message}`, 'bad')),
    ...gaps.map(({ id, tool, reason }) => phrase(`step ${id} (${tool}): ${reason}`, 'warn')),
  ];
  return [{ label: 'Scenario', lines }];
}

/** One line for each reason, however many targets share it. What was asked for comes first. */
function notCheckedLines(report: Report, most: number): Phrase[] {
  const items = report.notChecked.toSorted((a, b) => Number(b.required ?? false) - Number(a.required ?? false));
  return groupBy(items, (item) => `${item.required ?? false} ${item.reason}`).map((group) => {
    const [{ reason, required }] = group;
    // `check` counts the hooks of each target, and a list of those counts tells nothing.
    const hasManyCounts = report.command === 'check' && group.filter(({ code }) => code === 'hooks-not-run').length > 1;
    const whats = unique(
      group.map(({ code, what, server }) => {
        if (hasManyCounts && code === 'hooks-not-run') return 'hooks';
        return server && what !== `server ${server}` && !what.endsWith(` of ${server}`) ? `${what} of ${server}` : what;
      }),
    );
    const targets = report.targets.length > 1 ? unique(group.flatMap((item) => item.target ?? [])) : [];
    const all = targets.length === report.targets.length;
    const where =
      targets.length === 0 || all
        ? ''
        : ` (${targets.length > most ? plural(targets.length, 'target') : targets.join(', ')})`;
    return phrase(`${someOf(whats, most)}: ${reason}${where}`, required ? 'warn' : 'muted');
  });
}

function waiverLines({ waived }: Report, most: number): Phrase[] {
  const keyOf = ({ rule, waiver }: Report['waived'][number]) => JSON.stringify([rule, waiver]);
  return groupBy(waived, keyOf).map((group) => {
    const [{ rule, waiver }] = group;
    const places = someOf(unique(group.map((finding) => finding.file ?? finding.target)), most);
    const times = group.length > 1 ? ` ×${group.length}` : '';
    return phrase(
      `${rule}${times} in ${places}: ${waiver.reason}${waiver.expires ? ` (until ${waiver.expires})` : ''}`,
    );
  });
}

/** What qualifies a verdict: every format has these rows. `most` bounds the names in one line. */
export const closingRows = (report: Report, most: number): Row[] =>
  [
    { label: 'Waived', lines: waiverLines(report, most) },
    { label: 'Not checked', lines: notCheckedLines(report, most) },
    ...[report, ...report.targets].flatMap(scenarioRows),
    ...planRows(report),
    ...adviceRows(report),
  ].filter((row) => row.lines.length > 0);
