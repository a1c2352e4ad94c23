import type { Snapshot } from '@plugproof/core';
import type { Field } from './field.ts';
import { inside, kindOf, parentOf } from './paths.ts';
import type { Effect, Problems } from './problems.ts';
import { quote } from './shape.ts';

/** The path that a manifest's field names, in the form that Codex and Claude Code ask for: `./` and then below the root. */
export function componentPath(log: Problems, field: Field, effect: Effect): string | undefined {
  const text = field.text ?? '';
  const path = inside(text);
  if (path === undefined || text.split('/').includes('..')) {
    log.add(
      effect,
      'invalid-path',
      field.at,
      `${quote(text)} is not a path below the plugin's folder`,
      'Move it into the plugin, and name it without "..".',
    );
  } else if (!text.startsWith('./')) {
    log.add(
      effect,
      'invalid-path',
      field.at,
      `${quote(text)} does not start with "./"`,
      `Write "./${path.replace(/^\$\{\w+\}\//, '')}".`,
    );
  } else return path;
  return undefined;
}

/** False, with a problem, when a field names a file where a folder is needed. */
export function expectFolder(log: Problems, files: Snapshot, path: string, field: Field): boolean {
  if (kindOf(files, path) !== 'file') return true;
  log.add(
    'skip',
    'invalid-path',
    field.at,
    `${quote(path)} is a file, and a folder is needed`,
    `Write "./${parentOf(path)}".`,
  );
  return false;
}

/** For hosts that take any relative path. `within` is what the host calls the package. */
export function refuseOutside(log: Problems, { text = '', at }: Field, within: string, effect: Effect): void {
  const message = `${quote(text)} is not a path inside the ${within}`;
  log.add(effect, 'invalid-path', at, message, 'Give a relative path without "..".');
}
