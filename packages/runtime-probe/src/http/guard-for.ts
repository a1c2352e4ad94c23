import type { AuditSink } from '@plugproof/core';
import type { HttpEndpoint } from '../types.ts';
import { Guard } from './guard.ts';
import type { ConnectionPool } from './pool.ts';

export function guardFor(endpoint: HttpEndpoint, { audit, pool }: { audit?: AuditSink; pool?: ConnectionPool }): Guard {
  const { url, dial, headers, allowHosts, typed } = endpoint;
  // Inside a sandbox there is only the server's own loopback, so no other host can be asked for.
  const reach = dial
    ? { resolve: async () => ['127.0.0.1'], dial: (_address: string, port: number) => dial(port) }
    : { allowHosts, typed, audit };
  return new Guard(url, { headers, ...reach }, pool);
}
