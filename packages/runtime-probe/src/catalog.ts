import type { ServerReport } from '@plugproof/core';
import { MODERN, NEWEST_LEGACY } from './revisions.ts';

type TransportName = NonNullable<ServerReport['transport']>;

export interface CheckInfo {
  readonly title: string;
  /** The first and last revision that it belongs to. */
  readonly from?: string;
  readonly to?: string;
  readonly transports?: readonly TransportName[];
  /** It can be judged only from a call. */
  readonly calls?: boolean;
}

const legacy = { to: NEWEST_LEGACY } as const;
const modern = { from: MODERN } as const;
const stdio = { transports: ['stdio'] } as const;
const http = { transports: ['streamable-http', 'sse'] } as const;
const streamable = { transports: ['streamable-http'] } as const;
const structured = { from: '2025-06-18' } as const;
const calls = true;

/** Every check, in the scorecard's order. A violation of `NAME` is reported by the rule `protocol/NAME`. */
export const CHECKS = {
  'stdout-pollution': { title: 'stdout holds only MCP messages', ...stdio },
  'invalid-envelope': { title: 'Messages are well-formed JSON-RPC' },
  'message-limit': { title: 'Messages are within the limits on size and nesting' },
  'reply-id': { title: 'Each request gets one reply, with its id' },
  'notification-reply': { title: 'Notifications get no reply' },
  'invalid-result': { title: 'Results have the shape that the revision defines' },
  'unknown-method': { title: 'An unknown method is refused' },
  'malformed-input': { title: 'Malformed messages are refused or skipped' },
  'invalid-params': { title: 'Ill-typed parameters are refused' },
  batch: { title: 'A batch is not refused', from: '2025-03-26', to: '2025-03-26' },
  'version-negotiation': { title: 'initialize agrees on a real version', ...legacy },
  'early-discover': { title: 'server/discover before initialize is answered', ...legacy, ...stdio },
  ping: { title: 'ping is answered', ...legacy },
  discover: { title: 'server/discover works', ...modern },
  'result-type': { title: 'Results have a resultType', ...modern },
  'server-identity': { title: 'Results name the server', ...modern },
  'unsupported-version': { title: 'An unknown version is refused', ...modern },
  'missing-meta': { title: 'A request without the required _meta is refused', ...modern },
  'reserved-error-code': { title: 'No retired or reserved error code is used', ...modern },
  'stdin-close': { title: 'The server exits when stdin closes', ...stdio },
  'capability-not-served': { title: 'Each declared capability is served' },
  'undeclared-capability': { title: 'Whatever is served is declared' },
  'endless-paging': { title: 'Paging ends' },
  'invalid-cursor': { title: 'An invalid cursor is refused or ignored' },
  'unstable-list': { title: 'The tool list is stable', ...modern },
  'cache-hints': { title: 'Cacheable results have ttlMs and cacheScope', ...modern },
  'tool-name': { title: 'Tool names are unique and plain' },
  'input-schema': { title: 'Each inputSchema describes an object' },
  'invalid-schema': { title: 'Tool schemas are valid JSON Schema' },
  'output-shape': { title: 'Structured output is an object', ...structured, ...legacy },
  'output-mismatch': { title: 'Results fit their outputSchema', ...structured, calls },
  'structured-text': { title: 'Structured output also comes as text', ...structured, calls },
  'oversized-result': { title: "Results fit a model's context", calls },
  'image-type': { title: "An image's type matches its bytes", calls },
  'app-resource': { title: 'The ui:// resource of each tool is served', calls },
  'unknown-tool': { title: 'An unknown tool is refused' },
  'argument-validation': { title: 'Tool arguments are validated', calls },
  'header-annotation': { title: 'x-mcp-header annotations are valid', ...modern },
  'resource-shape': { title: 'Resources have valid URIs and contents' },
  'unknown-resource': { title: 'An unknown resource is refused' },
  'unknown-prompt': { title: 'An unknown or incomplete prompt request is refused' },
  completion: { title: 'Completion gives at most 100 values, or is refused' },
  logging: { title: 'Logging is declared, and its levels are checked' },
  'unrequested-log': { title: 'No log message is sent unasked', ...modern, calls },
  progress: { title: 'Progress rises, and only for a live request', calls },
  'client-capability': { title: 'Nothing is asked that the client did not offer', ...legacy, calls },
  'early-request': { title: 'No request is sent before the handshake ends', ...legacy },
  'input-required': { title: 'Input is asked for only as allowed', ...modern, calls },
  subscription: { title: 'Subscriptions are acknowledged and filtered', ...modern },
  'http-reply': { title: 'Replies are JSON or SSE, and notifications get 202', ...streamable },
  origin: { title: 'A foreign Origin is refused', ...http },
  'bind-address': { title: 'A local server listens on loopback only', ...http },
  'version-header': { title: 'An unsupported version header is refused', ...structured, ...streamable },
  'get-stream': { title: 'GET gives an event stream or 405', ...legacy, ...streamable },
  'session-id': { title: 'Session ids are visible ASCII and hard to guess', ...legacy, ...streamable },
  'session-lifecycle': { title: 'Missing and ended sessions are refused', ...legacy, ...streamable },
  'second-client': { title: 'A second client is served beside the first', ...legacy, ...http },
  'header-mismatch': { title: 'Headers that differ from the body are refused', ...modern, ...streamable },
  'http-unknown-method': { title: 'An unknown method gets 404', ...modern, ...streamable },
  'modern-only-http': { title: 'A stateless server turns older clients away clearly', ...modern, ...streamable },
  'sse-stream': { title: 'Reply streams are unbuffered and end', ...streamable },
  'token-check': { title: 'A missing or invalid token gets 401', ...http },
  'resource-metadata': { title: 'OAuth metadata can be found', ...structured, ...http },
  'auth-scope': { title: 'The OAuth challenge names a scope', ...modern, ...http },
} as const satisfies Record<string, CheckInfo>;

export type CheckId = keyof typeof CHECKS;

/** Whether a check belongs to this transport and revision. If the revision is unknown, only the transport decides. */
export function applies(check: CheckId, transport: TransportName, revision: string | undefined): boolean {
  const { from, to, transports }: CheckInfo = CHECKS[check];
  if (transports && !transports.includes(transport)) return false;
  return revision === undefined || (revision >= (from ?? revision) && revision <= (to ?? revision));
}
