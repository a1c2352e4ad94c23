import type { RuleTable } from '../rule-table.ts';

export const featureTexts = {
  'capability-not-served': [
    'warning',
    'A declared capability is not served',
    'Clients ask for all that is declared. Claude Code and Codex go on without the list, but some others drop the connection.',
    'Add the handler, or remove the capability.',
  ],
  'undeclared-capability': [
    'error',
    'The server serves something that it does not declare',
    'Clients ask only for what is declared, so users never see it.',
    'Declare the capability.',
  ],
  'endless-paging': [
    'error',
    'A paged list never ends',
    'Clients hang, or show the same items many times.',
    'Leave nextCursor out of the last page. An empty string is a cursor too.',
  ],
  'invalid-cursor': [
    'note',
    'An invalid cursor gets the wrong error',
    'The code tells a client to start the list again.',
    'Answer -32602.',
  ],
  'unstable-list': [
    'warning',
    'The tool list changes between requests or processes',
    'Clients and models cache it. A new order throws the prompt cache away.',
    'List the tools in a fixed order.',
  ],
  'cache-hints': [
    'error',
    'A cacheable result of 2026-07-28 lacks valid cache hints',
    'Clients reject a list or a resource without them.',
    'Give ttlMs (0 or more) and one cacheScope, public or private, on every page.',
  ],
  'resource-shape': [
    'error',
    'A resource has an invalid URI or invalid contents',
    'Clients reject the list, or cannot show the resource.',
    'Use an absolute, percent-encoded URI, and give contents a text or a base64 blob.',
  ],
  'unknown-resource': [
    'warning',
    'A resource that does not exist is not refused as such',
    'A client cannot tell a missing resource from an empty or a broken one.',
    'Answer -32602, or -32002 before 2026-07-28.',
  ],
  'unknown-prompt': [
    'warning',
    'An unknown prompt, or one without its required arguments, is not refused',
    'The user gets a prompt that they did not ask for, or one with holes in it.',
    'Answer -32602.',
  ],
  completion: [
    'warning',
    'Completion is declared but missing, or gives over 100 values',
    'Clients reject a longer list.',
    'Serve completion/complete with at most 100 values, and set hasMore.',
  ],
  logging: [
    'warning',
    'Logging is used without being declared, or declared without being served',
    'Clients set a level and show log messages only as the capability says.',
    'Declare logging, and answer logging/setLevel; refuse an unknown level with -32602.',
  ],
  'unrequested-log': [
    'warning',
    'A server of 2026-07-28 sends log messages unasked',
    'That revision allows them only for a request that sets a log level.',
    "Log through the request's own context, or to stderr.",
  ],
  progress: [
    'warning',
    'Progress does not rise, or names no running request',
    'Clients report an unknown token as an error, and show a bar that jumps back.',
    "Use the request's progressToken, and raise the value each time.",
  ],
} satisfies RuleTable;
