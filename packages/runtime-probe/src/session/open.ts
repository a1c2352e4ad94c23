import type { Ledger } from '../ledger.ts';
import type { Run } from '../run.ts';
import type { Endpoint } from '../types.ts';
import type { Eras } from './era.ts';
import { stdioEras } from './open-stdio.ts';

/** Detects the eras of a server, oldest first. The ledger of each goes into `ledgers`, even if it fails to open. */
export async function* erasOf(endpoint: Endpoint, run: Run, ledgers: Ledger[]): Eras {
  // Loading Node's HTTP stack takes a third as long as starting Node, and a stdio server does not need it.
  if ('url' in endpoint) yield* (await import('../http/open-http.ts')).httpEras(endpoint, run, ledgers);
  else yield* stdioEras(endpoint, run, ledgers);
}
