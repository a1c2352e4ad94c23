import type { Snapshot } from '@plugproof/core';
import { refuseOutside } from '../../component-path.ts';
import type { Field } from '../../field.ts';
import { expectPath, inside, kindOf } from '../../paths.ts';
import type { Effect, Problems } from '../../problems.ts';

/** The existing paths that a manifest key names, or its usual place when the key is absent. */
export function declaredPaths(
  log: Problems,
  files: Snapshot,
  field: Field,
  usual?: string,
  effect: Effect = 'skip',
): string[] {
  if (!field.present) return usual !== undefined && kindOf(files, usual) ? [usual] : [];
  return field.oneOrMany().flatMap((item) => {
    const { text, at } = item;
    if (text === undefined) return [];
    // A pattern stands for the folder that it starts in.
    const path = inside(text.replace(/(?:^|\/)[^/]*[*{].*$/, ''));
    if (path !== undefined) return expectPath(log, files, path, at, effect) ? [path] : [];
    refuseOutside(log, item, 'plugin', effect);
    return [];
  });
}
