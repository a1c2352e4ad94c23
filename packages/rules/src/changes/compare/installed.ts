import type { Change, Inventory, ListChanges, TargetReport } from '@plugproof/core';
import { compareLists } from './files.ts';

/** The resolved trees. The day of the install decides much of this, so none of it needs a bump. */
export function compareInstalled(old: Inventory, next: Inventory): ListChanges | undefined {
  if (!old.installed || !next.installed) return undefined;
  const [before, after] = [versionsOf(old), versionsOf(next)];
  const { added, removed, changed } = compareLists(before, after);
  return {
    added: added.map((name) => `${name} ${after[name]}`),
    removed: removed.map((name) => `${name} ${before[name]}`),
    changed: changed.map((name) => `${name} ${before[name]} → ${after[name]}`),
  };
}

const versionsOf = ({ installed = {} }: Inventory) =>
  Object.fromEntries(Object.entries(installed).map(([name, versions]) => [name, versions.join(' and ')]));

/** The same command in another version of a dependency may run other code. What it then did is compared as behaviour. */
export const movedInstallScripts = (old: TargetReport, next: TargetReport): Change[] =>
  (next.installScripts ?? []).flatMap(({ package: name, version, script, command }): Change[] => {
    const before = (old.installScripts ?? []).filter(
      (each) => each.package === name && each.script === script && each.command === command,
    );
    if (name === next.name || !before[0]?.version || !version || before.some((each) => each.version === version))
      return [];
    const detail = `the same command, in ${before[0].version} → ${version}`;
    return [{ subject: 'install-script', name: `${name} ${script}`, kind: 'changed', needs: 'none', detail }];
  });
