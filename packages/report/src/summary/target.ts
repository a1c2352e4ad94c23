import type { AreaStatus, HostSupport, Report, TargetReport } from '@plugproof/core';
import { executablesOf, plural } from '@plugproof/core/internal';
import { type Phrase, phrase, type Row } from './tone.ts';
import { groupBy, hostName, joined, someOf } from './words.ts';

export const targetTitle = ({ name, version, inventory }: TargetReport): string =>
  joined([name, version, inventory?.packageVersion && `(package ${inventory.packageVersion})`], ' ');

/** Where a target is and what it is, less what its title already says. */
export function targetOrigin({ name, path, formats, commit, stamped }: TargetReport): string {
  const named = [name, `npm:${name}`].includes(path) || path.startsWith(`npm:${name}@`);
  return joined([
    !named && path,
    commit && `commit ${commit.slice(0, 12)}`,
    formats.join(', '),
    stamped?.length && 'version from --as-version',
  ]);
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

/** The host matrix. A bare server names no host and is meant for all of them. */
export const supportOf = ({ compatibility }: TargetReport): readonly HostSupport[] =>
  compatibility.some(({ targeted }) => targeted)
    ? compatibility
    : compatibility.map((host) => ({ ...host, targeted: true }));

/** A host that the package is not meant for, and that would not load all of it. */
const isForeign = ({ targeted, status }: HostSupport): boolean =>
  !targeted && (status === 'does-not-load' || status === 'partial');

export const isHindered = ({ targeted, status }: HostSupport): boolean =>
  targeted && (status === 'does-not-load' || status === 'partial');

/** A host that the package is not meant for is never an alarm. */
export function supportPhrase({ status, targeted }: HostSupport): Phrase {
  if (status === 'loads') return phrase('loads', 'good');
  if (status === 'not-checked') return phrase('not checked', 'muted');
  if (status === 'partial') return phrase('loads in part', targeted ? 'warn' : 'muted');
  return targeted ? phrase('does not load', 'bad') : phrase('not for this host', 'muted');
}

/** The host matrix, folded: hosts that fare alike share a line, and what does not load comes first. */
function hostLines(target: TargetReport, verbose: boolean): Phrase[] {
  const hosts = supportOf(target);
  const rank = (host: HostSupport) => (isHindered(host) ? 0 : host.status === 'loads' ? 1 : isForeign(host) ? 3 : 2);
  const reasonsOf = (host: HostSupport) => {
    const { reasons, status } = host;
    if (verbose) return reasons.join('; ');
    if (status === 'loads' || isForeign(host)) return '';
    return joined([reasons[0], reasons.length > 1 && `(and ${reasons.length - 1} more)`], ' ');
  };
  const labelOf = (host: HostSupport) => {
    if (!isForeign(host)) return supportPhrase(host).text;
    return verbose && host.status === 'partial' ? 'not made for, and loads in part' : 'not made for';
  };
  const sorted = hosts.toSorted((a, b) => rank(a) - rank(b));
  return groupBy(sorted, (host) => `${rank(host)} ${labelOf(host)} ${reasonsOf(host)}`).map((group) => {
    const [first] = group;
    const { tone } = supportPhrase(first);
    const all = group.map(({ host }) => hostName(host));
    const names =
      group.length === hosts.length && rank(first) === 2
        ? 'any host'
        : someOf(all, rank(first) > 1 && !verbose ? 3 : Infinity);
    const line = `${labelOf(first)}: ${names}`;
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
  target.compatibility.length > 0 ? [{ label: 'Hosts', lines: hostLines(target, verbose) }] : [];

/** What stands out in a target, for its one line among many. Empty for a clean one. */
export function targetProblems(target: TargetReport): string {
  const areas = target.areas.filter(({ status }) => status !== 'pass' && status !== 'not-checked');
  const hosts = groupBy(target.compatibility.filter(isHindered), ({ status }) => status);
  return joined([
    ...hosts.map((group) => `${supportPhrase(group[0]).text} in ${group.map(({ host }) => hostName(host)).join(', ')}`),
    ...areas
      .filter(({ area }) => area !== 'compatibility' || hosts.length === 0)
      .map((area) => `${area.area} ${areaPhrase(area).text}`),
    target.trust && target.trust.score < 100 && `trust ${target.trust.score}`,
  ]);
}

export const isClean = (target: TargetReport): boolean => target.verdict === 'pass' && !targetProblems(target);

/** More targets than this are listed a line each. */
export const FEW_TARGETS = 4;

/** Among many targets, one that was run or compared still gets its whole section. */
export const hasStory = (target: TargetReport): boolean =>
  Boolean(target.changes?.items.length || target.changes?.files?.changed.length) ||
  executablesOf(target).some(({ outcome }) => outcome !== 'not-started');

export const reportTitle = ({ targets }: Report): string =>
  targets.length === 0 || targets.length > 2 ? plural(targets.length, 'target') : targets.map(targetTitle).join(', ');
