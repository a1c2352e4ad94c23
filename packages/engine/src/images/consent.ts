import { allowsEndpoint, type ImageReference, registryHost, spellReference } from '@plugproof/core/internal';
import type { PackageTarget } from '../resolve/package-target.ts';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import type { Contact } from '../settings.ts';

/** Whether the user lets us contact a registry that a file names. Docker Hub answers to both of its names. */
export function mayPull({ registry }: ImageReference, contact: Contact | undefined): boolean {
  const allows = ({ hostname, port }: URL) => allowsEndpoint(contact?.hosts ?? [], hostname, Number(port) || 443);
  return contact?.online || [registry, registryHost(registry)].some((host) => allows(new URL(`https://${host}`)));
}

export const whyNotPulled = ({ registry }: ImageReference): string =>
  `its image is at ${registry}, which only a file names; --online or --allow-host ${registry} lets plugproof pull it`;

/** The image among the targets that a reference means. A release that is being gated may be in no registry yet. */
export const targetFor = (reference: ImageReference, targets: readonly ResolvedTarget[]): PackageTarget | undefined =>
  targets
    .filter((target) => target.kind === 'package')
    .find(({ source: { image } }) => image && [image.name, ...image.references].includes(spellReference(reference)));
