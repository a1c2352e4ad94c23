import type { Snapshot } from '@plugproof/core';
import { refuseOutside } from '../../component-path.ts';
import type { Field } from '../../field.ts';
import { expectPath, inside } from '../../paths.ts';
import type { Effect, Problems } from '../../problems.ts';
import { expectType } from '../../shape.ts';

/** The paths in a manifest's field that name something. They need no `./`. */
export const declaredPaths = (log: Problems, files: Snapshot, field: Field, effect: Effect = 'skip'): string[] =>
  field.oneOrMany().flatMap((item) => {
    if (!expectType(log, item, 'string', effect)) return [];
    const path = inside(item.text ?? '');
    if (path === undefined) refuseOutside(log, item, 'plugin', effect);
    return path !== undefined && expectPath(log, files, path, item.at, effect) ? [path] : [];
  });

/** A path or a list replaces the usual folder. An object of `paths` adds to it, unless it is `exclusive`. */
export function componentPaths(log: Problems, files: Snapshot, field: Field, usual: string): string[] {
  if (!field.present || field.value === null) return [usual];
  if (!field.object) return declaredPaths(log, files, field);
  return [...(field.get('exclusive').value === true ? [] : [usual]), ...declaredPaths(log, files, field.get('paths'))];
}
