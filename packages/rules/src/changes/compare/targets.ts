import { type Changes, compareText, type TargetReport } from '@plugproof/core';
import { uniqueBy } from '../../values.ts';
import { identityOf } from '../identity.ts';
import { assessBump } from './bump.ts';
import { compareFindings, type Release } from './findings.ts';
import { compareInventories } from './inventory.ts';
import { mergeCompared, type Paired, pairUp } from './pairs.ts';
import { compareScripts } from './scripts.ts';
import { compareServers } from './servers.ts';
import { canonical } from './values.ts';

/** A bare command or URL has no manifest, so the version that its server reports is used. */
function versionOf({ version, servers }: TargetReport): string | undefined {
  const said = servers.length === 1 ? servers[0]?.serverInfo?.version : undefined;
  return version ?? (typeof said === 'string' ? said : undefined);
}

/** Matches the targets of an old report with those of a new one. */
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
  const sameFormat = old.target.formats.some((format) => next.target.formats.includes(format));
  const compared = mergeCompared([
    compareServers(old.target.servers, next.target.servers, sameFormat),
    compareScripts(old.target, next.target),
    compareInventories(old.target.inventory, next.target.inventory),
  ]);
  // A server has one entry for each way in which hosts start it, so the same change can come several times.
  const items = uniqueBy(compared.items, (item) => `${item.server} ${identityOf(item)}`).sort(
    (a, b) =>
      compareText(a.server ?? '', b.server ?? '') || compareText(b.subject, a.subject) || compareText(a.name, b.name),
  );
  const [from, to] = [versionOf(old.target), versionOf(next.target)];
  return {
    from,
    to,
    ...assessBump(items, from, to),
    items,
    ...compareFindings(old, next),
    notCompared: uniqueBy(compared.gaps, canonical),
  };
}
