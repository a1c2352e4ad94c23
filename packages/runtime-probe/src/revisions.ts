export const MODERN = '2026-07-28';
export const NEWEST_LEGACY = '2025-11-25';

/** Oldest first. Revisions are dates, so they compare as strings. */
export const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', NEWEST_LEGACY, MODERN] as const;

/** A version that no server can speak. */
export const NO_SUCH_VERSION = '1999-01-01';

/** The same for a stateless request. The Go SDK takes any earlier date for a revision with a handshake. */
export const FUTURE_VERSION = '2999-01-01';

export const META = {
  version: 'io.modelcontextprotocol/protocolVersion',
  capabilities: 'io.modelcontextprotocol/clientCapabilities',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
  subscription: 'io.modelcontextprotocol/subscriptionId',
} as const;

export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  capabilityMissing: -32021,
  unsupportedVersion: -32022,
} as const;

const CLIENT_INFO = { name: 'plugproof', version: '1' };

export const initializeParams = (protocolVersion: string) => ({
  protocolVersion,
  capabilities: {},
  clientInfo: CLIENT_INFO,
});

export const modernMeta = (version: string = MODERN) => ({
  [META.version]: version,
  [META.capabilities]: {},
  [META.clientInfo]: CLIENT_INFO,
});
