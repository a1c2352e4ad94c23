import { INSTALL_SCRIPTS, type Inventory, isObject, redact, redactDeep } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';

export function inventoryOf({ components, hooks, packageJson }: Target): Inventory {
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
