import { openSource, type Source } from '@plugproof/artifact';
import { type NotChecked, PlugproofError } from '@plugproof/core';
import { parseImageReference, spellReference } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import { imagesListedBy } from '@plugproof/manifest-schema/internal';
import type { Facts } from '@plugproof/rules';
import type { Context } from '../context.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import type { Contact } from '../settings.ts';
import { mayPull, targetFor } from './consent.ts';

type Labelled = NonNullable<Facts['listedImages']>[number];

/** The labels of the images in a target's server.json: those that are targets too, and those that we may look up. */
export async function readListedImages(
  target: Target,
  targets: readonly ResolvedTarget[],
  contact: Contact | undefined,
  context: Context,
): Promise<{ readonly listedImages: readonly Labelled[]; readonly gaps: readonly NotChecked[] }> {
  const listedImages: Labelled[] = [];
  const gaps: NotChecked[] = [];
  for (const { value: identifier } of imagesListedBy(target)?.identifiers ?? []) {
    const reference = parseImageReference(identifier);
    const own = reference && targetFor(reference, targets);
    if (!reference || (!own && !mayPull(reference, contact))) continue;
    try {
      const { image } = own?.source ?? (await openSource(`oci:${spellReference(reference)}`, context));
      if (image) listedImages.push({ identifier, labels: image.config.labels });
    } catch (error) {
      if (!(error instanceof PlugproofError) || error.code === 'aborted') throw error;
      // The image of a coming release is not pushed yet, so the check is not incomplete without it.
      gaps.push({ code: 'missing-facts', what: `the label of ${identifier}`, reason: error.message, area: 'metadata' });
    }
  }
  return { listedImages, gaps };
}

/** A layout or an archive is the user's own build, as a tarball is. */
export const isLocalImage = ({ image }: Source): boolean => image !== undefined && 'path' in image.locked.from;
