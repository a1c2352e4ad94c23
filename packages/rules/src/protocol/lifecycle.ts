import type { RuleTable } from '../rule-table.ts';

export const lifecycleTexts = {
  'version-negotiation': [
    'error',
    'initialize does not agree on a real protocol version',
    'A client disconnects when it is refused or offered a version that it does not know. A server that repeats any version claims what it cannot keep.',
    'Always answer initialize with a result: the version asked for if you support it, and otherwise the newest that you do.',
  ],
  'early-discover': [
    'error',
    'The server dies or goes silent on server/discover',
    'Clients of 2026-07-28 send it before initialize, and fall back only when it is refused.',
    'Answer unknown requests with error -32601, also before initialize. Updating the SDK usually does it.',
  ],
  ping: [
    'warning',
    'ping is not answered with an empty result',
    'Claude Code, Codex and Gemini CLI go on, but some clients that check on a server drop it when a ping fails.',
    'Answer ping with the result {}.',
  ],
  discover: [
    'error',
    'server/discover does not work on a stateless server',
    'It is how clients of 2026-07-28 learn the versions and capabilities.',
    'Answer it with supportedVersions, capabilities, resultType, ttlMs and cacheScope.',
  ],
  'server-identity': [
    'warning',
    'Results of 2026-07-28 do not name the server',
    'Without a handshake, it is the only way for a client to show the name and version.',
    'Put io.modelcontextprotocol/serverInfo in the _meta of each result.',
  ],
  'unsupported-version': [
    'warning',
    'An unknown protocol version is not refused with -32022',
    'A client picks a common version from that error.',
    'Answer -32022, with supported and requested in its data.',
  ],
  'missing-meta': [
    'warning',
    'A request without the required _meta is not refused',
    'A stateless server cannot know what such a client is able to do.',
    'Answer -32602, over HTTP with status 400.',
  ],
  'stdin-close': [
    'warning',
    'The server keeps running after its stdin closes',
    'A client that quits or crashes only closes the pipe. Each session then leaves a process behind.',
    'Exit when stdin ends, or unref() the timers and sockets that keep the process alive.',
  ],
  'early-request': [
    'warning',
    'The server sends a request before the handshake has ended',
    'Clients are not ready for it, and may refuse or lose it.',
    'Wait for notifications/initialized.',
  ],
  'client-capability': [
    'warning',
    'The server asks for roots, sampling or elicitation that the client did not offer',
    'Many clients offer none of them, so the request fails there.',
    "Look at the client's capabilities first, and have a fallback.",
  ],
  'input-required': [
    'error',
    'A server of 2026-07-28 asks for input in a way that is not allowed',
    'Clients of that revision take no requests, and can give only the input that they declared.',
    'Return input_required from a call, and error -32021 when the client lacks the capability.',
  ],
  subscription: [
    'warning',
    'subscriptions/listen is not acknowledged, tagged or filtered',
    'Clients route change notifications by the subscription id.',
    "Acknowledge first, tag each notification with the request's id, and send only the kinds asked for.",
  ],
} satisfies RuleTable;
