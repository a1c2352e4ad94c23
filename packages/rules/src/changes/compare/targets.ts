import { type Changes, compareText, type Inventory, type TargetReport } from '@plugproof/core';
import { uniqueBy } from '../../values.ts';
import { identityOf } from '../identity.ts';
import { asPacked, isNamedByCheckout, originOf } from './checkout.ts';
import { compareFiles, compareScriptFiles } from './files.ts';
import { compareFindings, type Release } from './findings.ts';
import { compareInstalled } from './installed.ts';
import { compareInventories } from './inventory.ts';
import { type Compared, type Gap, mergeCompared, type Paired, pairUp } from './pairs.ts';
import { compareScripts } from './scripts.ts';
import { compareServers } from './servers.ts';
import { canonical } from './values.ts';
import { assessVersions } from './versions.ts';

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
export function compareTargets(oldRelease: Release, nextRelease: Release): Changes {
  const [before, after] = [asPacked(oldRelease, nextRelease.target), asPacked(nextRelease, oldRelease.target)];
  const [old, next] = [before.target, after.target];
  const namesDiffer = isNamedByCheckout(old, next) || isNamedByCheckout(next, old);
  const sameFormat = !namesDiffer && old.formats.some((format) => next.formats.includes(format));
  const { files, installed, ...contents } = compareContents(before, after);
  const compared = mergeCompared([
    compareServers(old.servers, next.servers, sameFormat),
    compareScripts(old, next),
    compareInventories(old.inventory, next.inventory),
    contents,
  ]);
  // A server has one entry for each way in which hosts start it, so the same change can come several times.
  const items = uniqueBy(compared.items, (item) => `${item.server} ${identityOf(item)}`).sort(
    (a, b) =>
      compareText(a.server ?? '', b.server ?? '') || compareText(b.subject, a.subject) || compareText(a.name, b.name),
  );
  return {
    ...assessVersions(old, next, items, files),
    fromReleased: originOf(old) !== 'folder' || undefined,
    reviewing: originOf(next) === 'registry' || undefined,
    items,
    files,
    installed,
    ...compareFindings(before, after),
    notCompared: uniqueBy(compared.gaps, canonical),
  };
}

function compareContents(before: Release, after: Release): Partial<Compared> & Pick<Changes, 'files' | 'installed'> {
  const [old, next] = [before.target.inventory, after.target.inventory];
  if (!old || !next) return {};
  const unbuilt = [before, after].find(({ notChecked }) => notChecked.some(({ code }) => code === 'not-built'));
  if (unbuilt) {
    const reason = `the ${unbuilt === before ? 'old' : 'new'} release is not built`;
    return { items: compareScriptFiles(old, next), gaps: [{ what: 'changes in shipped files', reason }] };
  }
  const [files, installed] = [compareFiles(old, next), compareInstalled(old, next)];
  const gap = (what: string, has: (inventory: Inventory) => unknown): Gap[] => {
    if (!has(old) && !has(next)) return [];
    const side = has(old) ? 'new' : 'old';
    const reason =
      has(old) && has(next) ? 'the two sides have none in common' : `the ${side} release's report does not list them`;
    return [{ what: `changes in ${what}`, reason }];
  };
  const gaps = [
    ...(files ? [] : gap('shipped files', (each) => each.files ?? each.folderFiles)),
    ...(installed ? [] : gap('installed packages', (each) => each.installed)),
  ];
  return { files, installed, items: compareScriptFiles(old, next), gaps };
}
