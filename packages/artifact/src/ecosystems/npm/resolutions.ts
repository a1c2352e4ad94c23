import type { JsonObject } from '@plugproof/core';
import type { Store } from '../../store/store.ts';
import type { RegistryDocument } from './extension.ts';
import { type Locked, lockedPackages } from './lockfile.ts';
import { textOrEmpty } from './manifest.ts';

/** A lockfile with all that npm made it from. While none of that changes, npm would make the same one again. */
export interface Resolution {
  /** A digest of npm's configuration, its version, Node's and the platform. */
  readonly settings: string;
  readonly documents: readonly RegistryDocument[];
  readonly lockfile: JsonObject;
}

const keyOf = (request: string): string => `npm resolution 1 ${request}`;

/** The last resolution of a request, if it was made with these settings. */
export function lastResolution(store: Store, request: string, settings: string): Resolution | undefined {
  const kept = store.read<Resolution>(keyOf(request))?.data;
  return kept?.settings === settings ? kept : undefined;
}

export async function keepResolution(store: Store, request: string, data: Resolution): Promise<void> {
  // If the extension missed npm's requests, nothing could ever show that this resolution is out of date.
  const isOwn = ({ entry }: Locked) => entry.inBundle || textOrEmpty(entry.resolved).startsWith('file:');
  if (data.documents.length === 0 && !lockedPackages(data.lockfile).every(isOwn)) return;
  store.remove(keyOf(request));
  await store.write(keyOf(request), async () => ({ data, bytes: 0 }));
}
