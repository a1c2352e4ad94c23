import type { AreaStatus, HostSupport, Report, TargetReport } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import { type Phrase, phrase, type Row } from './tone.ts';
import { groupBy, hostName, joined, someOf } from './words.ts';

export const targetTitle = ({ name, version }: TargetReport): string => joined([name, version], ' ');

/** Where a target is and what it is, less what its title already says. */
export function targetOrigin({ name, path, formats }: TargetReport): string {
  const named = [name, `npm:${name}`].includes(path) || path.startsWith(`npm:${name}@`);
  return joined([!named && path, formats.join(', ')]);
}

/** Areas that only run on request are left out until they have run. */
export const shownAreas = (target: TargetReport): AreaStatus[] =>
  target.areas.filter(({ area, status }) => area !== 'changes' || status !== 'not-checked');

export function areaPhrase({ status, errors, warnings }: AreaStatus): Phrase {
  const count = errors ? plural(errors, 'error') : warnings && plural(warnings, 'warning');
  if (status === 'fail') return phrase(count || 'fail', 'bad');
  if (status === 'warn') return phrase(count || 'warning', 'warn');
  if (status === 'incomplete') return phrase('incomplete', 'warn');
  return status === 'pass' ? phrase('pass', 'good') : phrase('not checked', 'muted');
}

/** A host that the package is not meant for is never an alarm. */
export function supportPhrase({ status, targeted }: HostSupport): Phrase {
  if (status === 'loads') return phrase('loads', 'good');
  if (status === 'partial') return phrase('loads in part', targeted ? 'warn' : 'muted');
  return phrase('does not load', targeted ? 'bad' : 'muted');
}

/** The host matrix, folded: hosts that fare alike share a line, and one that the package is simply not for gives no reason. */
function hostLines(hosts: readonly HostSupport[], verbose: boolean): Phrase[] {
  const rank = (host: HostSupport) => (host.status === 'loads' ? 0 : host.targeted ? 1 : 2);
  const reasonsOf = ({ reasons, targeted, status }: HostSupport) => {
    if (verbose) return reasons.join('; ');
    if (status === 'loads' || (!targeted && status === 'does-not-load')) return '';
    return joined([reasons[0], reasons.length > 1 && `(and ${reasons.length - 1} more)`], ' ');
  };
  const sorted = hosts.toSorted((a, b) => rank(a) - rank(b));
  return groupBy(sorted, (host) => `${rank(host)} ${host.status} ${reasonsOf(host)}`).map((group) => {
    const [first] = group;
    const { text, tone } = supportPhrase(first);
    const all = group.map(({ host }) => hostName(host));
    const names = someOf(all, rank(first) === 2 && !verbose ? 3 : Infinity);
    const line = `${text}: ${names}${rank(first) === 2 ? ' (not targeted)' : ''}`;
    return phrase(joined([line, reasonsOf(first)], ' — '), tone === 'good' ? 'plain' : tone);
  });
}

export function trustRows({ trust }: TargetReport): Row[] {
  if (!trust) return [];
  const deductions = trust.deductions.map(({ rule, count, points }) =>
    phrase(`-${Math.abs(points)} ${rule}${count > 1 ? ` ×${count}` : ''}`, 'muted'),
  );
  return [{ label: 'Trust', lines: [phrase(`${trust.score}/100`), ...deductions] }];
}

export const hostRows = (target: TargetReport, verbose: boolean): Row[] =>
  target.compatibility.length > 0 ? [{ label: 'Hosts', lines: hostLines(target.compatibility, verbose) }] : [];

/** What stands out in a target, for its one line among many. Empty for a clean one. */
export function targetProblems(target: TargetReport): string {
  const areas = target.areas.filter(({ status }) => status !== 'pass' && status !== 'not-checked');
  const hosts = target.compatibility.filter(({ targeted, status }) => targeted && status !== 'loads');
  return joined([
    ...areas.map((area) => `${area.area} ${areaPhrase(area).text}`),
    ...hosts.map((host) => `${supportPhrase(host).text} in ${hostName(host.host)}`),
    target.trust && target.trust.score < 100 && `trust ${target.trust.score}`,
  ]);
}

export const isClean = (target: TargetReport): boolean => target.verdict === 'pass' && !targetProblems(target);

/** More targets than this are listed a line each. */
export const FEW_TARGETS = 4;

/** Among many targets, one whose server was tried or that was compared still gets its whole section. */
export const hasStory = (target: TargetReport): boolean =>
  Boolean(target.changes?.items.length) || target.servers.some((server) => server.outcome !== 'not-started');

export const reportTitle = ({ targets }: Report): string =>
  targets.length === 0 || targets.length > 2 ? plural(targets.length, 'target') : targets.map(targetTitle).join(', ');
