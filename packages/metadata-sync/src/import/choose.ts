import { PlugproofError } from '@plugproof/core';
import type { Offer } from '@plugproof/manifest-schema';

export interface Choice {
  /** Required when the entry has both. */
  readonly registrySource?: Offer['kind'];
  /** Among the packages or the remotes, from 1. Default: the first that can be used, with stdio before HTTP. */
  readonly variant?: number;
}

export function chooseOffer(offers: readonly Offer[], { registrySource, variant }: Choice): Offer {
  const [first] = offers;
  if (!first) throw new PlugproofError('refused', 'the entry has neither a package nor a remote');
  if (!registrySource && offers.some(({ kind }) => kind !== first.kind)) {
    const hint = 'Choose with --registry-source remote or --registry-source package.';
    throw new PlugproofError('usage', 'the entry offers both a remote endpoint and a package', { hint });
  }
  const kind = registrySource ?? first.kind;
  const ofKind = offers.filter((offer) => offer.kind === kind);
  if (ofKind.length === 0)
    throw new PlugproofError('refused', `the entry has no ${kind}`, { hint: `Use --registry-source ${first.kind}.` });
  const wanted = variant === undefined ? ofKind : ofKind.filter((_, index) => index + 1 === variant);
  if (wanted.length === 0)
    throw new PlugproofError('usage', `--variant must be from 1 to ${ofKind.length}, not ${variant}`);

  const cost = ({ unpinned, transport }: Offer) =>
    (unpinned ? 3 : 0) + Math.max(0, ['stdio', 'streamable-http', 'sse'].indexOf(transport));
  const [best] = wanted.filter(({ obstacle }) => !obstacle).sort((a, b) => cost(a) - cost(b));
  if (best) return best;
  const reasons = wanted.map(({ label, obstacle }) => `${label}: ${obstacle}`);
  throw new PlugproofError('refused', [`no ${kind} of the entry can be used:`, ...reasons].join('\n'));
}

/** A line for each offer that was passed over, with the way to get it. */
export const otherOffers = (offers: readonly Offer[], chosen: Offer): string[] =>
  offers.flatMap((offer, index) => {
    if (offer === chosen) return [];
    const variant = offers.slice(0, index + 1).filter(({ kind }) => kind === offer.kind).length;
    const source = offer.kind === chosen.kind ? '' : `--registry-source ${offer.kind} `;
    return `not used: ${offer.label} (${offer.obstacle ?? `${offer.transport}; ${source}--variant ${variant}`})`;
  });
