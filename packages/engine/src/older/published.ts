import { ECOSYSTEMS } from '@plugproof/artifact/internal';
import type { NotChecked, PlugproofError } from '@plugproof/core';
import type { Context } from '../context.ts';
import type { Inspected } from '../inspect/inspect.ts';
import { firstRelease, notCompared } from './pair.ts';

/** The target that names a package's last release, such as `npm:notes`. A private package's name may be a stranger's. */
export function publishedName({ target }: Inspected): string | undefined {
  const names = ECOSYSTEMS.filter(({ format }) => target.formats.some((own) => own === format))
    .filter(({ id }) => id !== 'npm' || target.packageJson?.private !== true)
    .flatMap(({ id, specsOf }) => (specsOf?.(target.packed ?? target.files) ?? []).map((spec) => `${id}:${spec}`));
  return names[0];
}

/** As npm or Python spells one: `2.0.0-beta.1`, `2.0.0rc1`. */
export const isPrerelease = (version: string): boolean => /^[\d.]+(?:-[\w.-]+|(?:a|b|rc|dev)\d+)$/.test(version);

/** Only the answer of the registry that the package goes to shows that this is its first release. */
export async function whyUnpublished(
  newer: Inspected,
  name: string,
  error: PlugproofError,
  context: Context,
): Promise<NotChecked> {
  if (error.code === 'unavailable') return { ...notCompared(newer, error.message), required: true };
  const other = await ECOSYSTEMS.find(({ id }) => name.startsWith(`${id}:`))?.otherRegistry?.(
    newer.target.files,
    context,
  );
  if (!other) return firstRelease(newer, `the registry has no ${name}`);
  const reason = `it is published to ${other}, but your configuration looks for ${name} in another registry`;
  return { ...notCompared(newer, reason), required: true };
}
