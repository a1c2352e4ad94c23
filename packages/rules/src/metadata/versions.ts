import { readVersions } from '@plugproof/metadata-sync';
import { onceEach } from '../once-each.ts';

/** Several rules ask, and a lockfile is costly to parse. */
export const versionsOf = onceEach(readVersions);
