import type { HttpEndpoint } from '../types.ts';
import type { Bridge, BridgeOptions } from './types.ts';

/**
 * Makes an HTTP server look like a stdio one. It connects when the first message is written.
 * Throws a PlugproofError: `usage` for a URL or header that HTTP does not allow, or `aborted`.
 */
export async function bridgeHttp(endpoint: HttpEndpoint, options: BridgeOptions = {}): Promise<Bridge> {
  // Whoever relays to a stdio server imports this file too, and must not load Node's HTTP stack through it.
  const { openBridge } = await import('./open.ts');
  return openBridge(endpoint, options);
}
