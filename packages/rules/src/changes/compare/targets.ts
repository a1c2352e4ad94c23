import { type Changes, compareText, type TargetReport } from '@plugproof/core';
import { identityOf } from '../identity.ts';
import { judgeBump } from './bump.ts';
import { compareFindings, type Release } from './findings.ts';
import { compareInventories } from './inventory.ts';
import { type Paired, pairUp, together } from './pairs.ts';
import { compareServers } from './servers.ts';
import { canonical } from './values.ts';

/** A bare command or URL has no manifest, so its server's own word stands in. */
function versionOf({ version, servers }: TargetReport): string | undefined {
  const said = servers.length === 1 ? servers[0]?.serverInfo?.version : undefined;
  return version ?? (typeof said === 'string' ? said : undefined);
}

/** Which target of an old report is which of a new one. */
export function pairTargets(before: readonly TargetReport[], after: readonly TargetReport[]): Paired<TargetReport> {
  const only = before.length === 1 && after.length === 1;
  return pairUp(
    before,
    after,
    ({ name, path }) => `${name}\n${path}`,
    ({ name, formats }) => `${name}\n${formats}`,
    ({ name }) => name,
    ({ path }) => (only ? '' : path),
  );
}

/** What changed between two releases of one package. What only one side looked at is never added or removed. */
export function compareTargets(old: Release, next: Release): Changes {
  const alike = old.target.formats.some((format) => next.target.formats.includes(format));
  const compared = together([
    compareServers(old.target.servers, next.target.servers, alike),
    compareInventories(old.target.inventory, next.target.inventory),
  ]);
  // Hosts that start one server differently show each of its changes again.
  const once = <T>(list: readonly T[], keyOf: (item: T) => unknown = canonical) => [
    ...new Map(list.map((item) => [keyOf(item), item])).values(),
  ];
  const items = once(compared.items, (item) => `${item.server} ${identityOf(item)}`).sort(
    (a, b) =>
      compareText(a.server ?? '', b.server ?? '') || compareText(b.subject, a.subject) || compareText(a.name, b.name),
  );
  const [from, to] = [versionOf(old.target), versionOf(next.target)];
  return {
    from,
    to,
    ...judgeBump(items, from, to),
    items,
    ...compareFindings(old, next),
    notCompared: once(compared.gaps),
  };
}
