import type { RuleTable } from '../rule-table.ts';

export const httpTexts = {
  'http-reply': [
    'error',
    'An HTTP reply has the wrong status or type',
    'Clients pick their parser by Content-Type, and try to parse any body.',
    'Answer a request with application/json or text/event-stream, and a notification with an empty 202.',
  ],
  origin: [
    'error',
    'A request from a foreign Origin is served',
    "Through DNS rebinding, any web page that the user opens can call a local server's tools.",
    'Answer 403 when an Origin header is present and is not one of your own.',
  ],
  'bind-address': [
    'warning',
    'A local server listens on more than loopback',
    "Every machine on the user's network can call its tools.",
    'Listen on 127.0.0.1 unless told otherwise.',
  ],
  'version-header': [
    'warning',
    'An unsupported MCP-Protocol-Version is not refused',
    'A client relies on the 400 to learn that it is not understood.',
    'Answer 400 for a version that you do not support.',
  ],
  'get-stream': [
    'warning',
    'GET gives neither an event stream nor 405',
    'Clients open it after the handshake, and report anything else as an error.',
    'Answer GET with 405 if you send nothing unasked.',
  ],
  'session-id': [
    'warning',
    'A session id is invalid or easy to guess',
    'Clients cannot send it back, or others can take over the session.',
    'Use a random UUID.',
  ],
  'session-lifecycle': [
    'warning',
    'A missing or ended session gets the wrong status',
    'Clients start a new session only on 404. With any other status, they stay broken after a restart.',
    'Answer 400 when the session id is missing, and 404 when it is unknown.',
  ],
  'second-client': [
    'error',
    'A second client is refused, or takes the session of the first',
    'Each window, each host and each reconnection is a new client. Only one of them works until the server is restarted.',
    'Make a new transport and a new server object for each initialize, and keep them by session id.',
  ],
  'header-mismatch': [
    'warning',
    'Headers that differ from the body are not refused',
    'A gateway that decides by the headers can be led to allow another request.',
    'Compare Mcp-Method and Mcp-Name with the body, and answer 400 with error -32020.',
  ],
  'http-unknown-method': [
    'warning',
    'An unknown method does not get HTTP 404 in 2026-07-28',
    'Clients and gateways of that revision go by the status.',
    'Send error -32601 with status 404.',
  ],
  'modern-only-http': [
    'warning',
    'A stateless server does not turn older clients away clearly',
    'Their users get a hang or a riddle instead of a version to move to.',
    'Answer GET and DELETE with 405, ignore session ids, and name your versions when refusing initialize.',
  ],
  'sse-stream': [
    'note',
    'A reply stream can be buffered, or stays open',
    'Proxies hold back its events, and each request keeps a connection.',
    'Send X-Accel-Buffering: no, and end the stream after the reply.',
  ],
  'token-check': [
    'error',
    'A missing or invalid token does not get 401',
    'A made-up token opens the server, or clients never learn that they must sign in again.',
    'Verify every token, and answer 401 with WWW-Authenticate.',
  ],
  'resource-metadata': [
    'error',
    'The OAuth metadata is missing or inconsistent',
    'Clients find out from it where to sign in.',
    "Serve protected-resource metadata with the server's URL as resource, and authorization_servers that each match their issuer and offer PKCE with S256.",
  ],
  'auth-scope': [
    'note',
    'The OAuth challenge names no scope',
    'Clients then ask for every scope that there is.',
    'Add scope to the WWW-Authenticate header.',
  ],
} satisfies RuleTable;
