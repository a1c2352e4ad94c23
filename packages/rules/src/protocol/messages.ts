import type { RuleTable } from '../rule-table.ts';

export const messageTexts = {
  'stdout-pollution': [
    'error',
    'A stdio server writes something other than MCP messages to stdout',
    'Clients parse every line of stdout. Anything else gives parse errors, and often a disconnect.',
    'Log to stderr (console.error), also in dependencies, and write each message as one line of UTF-8.',
  ],
  'invalid-envelope': [
    'error',
    'A message is not well-formed JSON-RPC 2.0',
    'The official clients drop such a message, so the request that it answers times out.',
    'Send "jsonrpc": "2.0", and either a result object or an error with an integer code and a message.',
  ],
  'message-limit': [
    'error',
    'A message is too large or nests too deeply',
    'Clients bound what they read, and plugproof could not examine it.',
    'Split a long list into pages, and return large data as a resource link.',
  ],
  'reply-id': [
    'error',
    'A request does not get exactly one reply with its own id',
    'Clients match replies by id and type. The official ones start counting at 0.',
    'Copy the id into one reply unchanged. Tell a notification by id === undefined, not by !id.',
  ],
  'notification-reply': [
    'error',
    'The server replies to a notification',
    'A reply that belongs to no request makes strict clients drop the connection.',
    'Send nothing for a message without an id, even when its method is unknown.',
  ],
  'invalid-result': [
    'error',
    'A result does not have the shape that its revision defines',
    'Clients validate results. One wrong field rejects the whole list or call.',
    'Give the field the type shown, and leave out optional fields instead of sending null.',
  ],
  'unknown-method': [
    'error',
    'An unknown method is not refused with -32601',
    'Clients try optional methods. Codex starts without the tools when one is ignored, and a success misleads.',
    'Answer every request that has no handler with error -32601.',
  ],
  'malformed-input': [
    'note',
    'A malformed message gets the wrong error or ends the server',
    'One bad line should not cost a user the session.',
    'Catch the parse error, answer -32700 or -32600, and read on.',
  ],
  'invalid-params': [
    'note',
    'Parameters of the wrong type are not refused with -32602',
    'The code tells a client that its own request was at fault.',
    'Check the parameters first, and answer -32602.',
  ],
  batch: [
    'note',
    'A server of 2025-03-26 refuses a batch',
    'That revision, and no other, lets a client send an array of requests.',
    'Accept batches, or offer a newer revision.',
  ],
  'reserved-error-code': [
    'warning',
    'An error code is reserved or retired in 2026-07-28',
    'Clients give the codes from -32020 to -32099 the meanings that the specification assigns.',
    'Use a standard code, or one of your own outside -32768 to -32000.',
  ],
  'result-type': [
    'error',
    'A result of 2026-07-28 has no valid resultType',
    'Clients branch on it to tell a final result from a request for input.',
    'Add "resultType": "complete" to each final result.',
  ],
} satisfies RuleTable;
