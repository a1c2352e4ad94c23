import { CHECKS } from '../../../runtime-probe/src/catalog.ts';
import { inFacts } from './kinds/facts.ts';
import { inServer } from './kinds/server.ts';
import { ABSENT, ask, error, onWire, request, response, result, say, send } from './kinds/wire.ts';

const KEY = 'io.modelcontextprotocol/';
const PING = ask('ping');
const LIST = ask('tools/list');
const NEXT_PAGE = ask('tools/list', { cursor: 'second' });
const DISCOVER = ask('server/discover');
const ECHO = ask('tools/call', { name: 'echo', arguments: { text: 'examplezpahg' } });
const METADATA = request('GET /.well-known/oauth-protected-resource/mcp');
const text = (value) => ({ type: 'text', text: value });
const tool = (fields) => result({ tools: [{ name: 'reset', ...fields }] });
const taking = (properties) => tool({ inputSchema: { properties } });
const offering = (capabilities) => [ask('initialize'), result({ capabilities })];
const progress = (...steps) =>
  steps.map((step) => say({ method: 'notifications/progress', params: { progress: step } }));
const firstPage = (name) => result({ tools: [{ name }], nextCursor: 'second' });
const post = (headers, body) => request('POST /mcp', headers, body);
const challenge = (more) => response(401, { 'www-authenticate': `Bearer resource_metadata="…/mcp"${more}` });
const echoed = { structuredContent: { text: 'examplezpahg' } };
const GREETING = say({ jsonrpc: '2.0', result: { protocolVersion: '2025-11-25' } });
const LOG = say({ method: 'notifications/message', params: { data: 'working' } });
const ROOTS = say({ method: 'roots/list' });
const NOTIFICATION = send({ id: ABSENT, method: 'notifications/initialized' });
const logging = (depth) =>
  `const data = JSON.parse('['.repeat(${depth}) + ']'.repeat(${depth}));
const params = { level: 'info', data };
console.log(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params }));`;

const CHECK_EXAMPLES = {
  'stdout-pollution': onWire(
    'stdout-pollution',
    [],
    [say('Server started'), GREETING],
    GREETING,
    'An empty line, or text at shutdown, is a warning.',
  ),
  'invalid-envelope': onWire(
    'invalid-envelope',
    PING,
    say({ jsonrpc: ABSENT, result: {} }),
    say({ jsonrpc: '2.0', result: {} }),
  ),
  'message-limit': inServer(logging(200), logging(2)),
  'reply-id': onWire(
    'reply-id',
    ask('initialize', undefined, 2),
    say({ id: '2', result: { protocolVersion: '2025-11-25' } }),
    say({ id: 2, result: { protocolVersion: '2025-11-25' } }),
    'A number in quotes, as here, is a warning.',
  ),
  'notification-reply': onWire('notification-reply', NOTIFICATION, say({ id: null, error: { code: -32601 } }), []),
  'invalid-result': onWire('invalid-result:call', ECHO, result({ content: 'Done' }), result({ content: [text('…')] })),
  'unknown-method': onWire(
    'unknown-method',
    ask('plugproof/unknown'),
    result({}),
    error(-32601),
    'Silence is an error. A result, as here, or another error code is a warning.',
  ),
  'malformed-input': onWire(
    'malformed-input',
    send('{"jsonrpc":"2.0","method":'),
    error(-32603),
    error(-32700),
    'It is a warning if the server dies.',
  ),
  'invalid-params': onWire('invalid-params', ask('tools/call', { name: 7 }), error(-32000), error(-32602)),
  batch: onWire('batch', send([{ method: 'ping' }]), error(-32600), say([{ result: {} }])),
  'version-negotiation': onWire(
    'version-negotiation:unknown',
    ask('initialize', { protocolVersion: '2025-11-25' }),
    result({ protocolVersion: '1.0' }),
    result({ protocolVersion: '2025-11-25' }),
    'A server that repeats any version it is asked for gets a warning.',
  ),
  'early-discover': onWire(
    'early-discover:silent',
    DISCOVER,
    [],
    error(-32601),
    'Silence, as here, is a warning. It is an error if the server dies, or answers nothing more.',
  ),
  ping: onWire('ping', PING, error(-32601), result({}), 'Silence is an error.'),
  discover: onWire(
    'discover',
    DISCOVER,
    result({ supportedVersions: '2026-07-28' }),
    result({ supportedVersions: ['2026-07-28'] }),
  ),
  'result-type': onWire(
    'result-type',
    LIST,
    result({ resultType: ABSENT, tools: [{ name: 'echo' }] }),
    result({ resultType: 'complete', tools: [{ name: 'echo' }] }),
  ),
  'server-identity': onWire(
    'server-identity',
    DISCOVER,
    result({ resultType: 'complete', _meta: ABSENT }),
    result({ resultType: 'complete', _meta: { [`${KEY}serverInfo`]: { name: '…', version: '1.0.0' } } }),
  ),
  'unsupported-version': onWire(
    'unsupported-version',
    ask('server/discover', { _meta: { [`${KEY}protocolVersion`]: '2999-01-01' } }),
    result({ resultType: 'complete' }),
    error(-32022, { data: { supported: ['2026-07-28'] } }),
  ),
  'missing-meta': onWire(
    'missing-meta',
    ask('server/discover', {
      _meta: { [`${KEY}protocolVersion`]: '2026-07-28', [`${KEY}clientCapabilities`]: ABSENT },
    }),
    result({ resultType: 'complete' }),
    error(-32602),
    "The request lacks the client's capabilities.",
  ),
  'reserved-error-code': onWire('reserved-error-code', ECHO, error(-32050, { message: 'Busy' }), result(echoed)),
  'stdin-close': inServer('setInterval(() => {}, 1000);', 'setInterval(() => {}, 1000).unref();'),
  'capability-not-served': onWire(
    'capability-not-served',
    [...offering({ resources: {} }), ask('resources/list')],
    error(-32601),
    result({ resources: [{ uri: 'note://first' }] }),
    'It is an error for tools, for prompts that never come, and when the server has nothing else.',
  ),
  'undeclared-capability': onWire(
    'undeclared-capability',
    [],
    [...offering({ resources: {}, prompts: ABSENT }), ask('prompts/list'), result({ prompts: [{ name: 'greet' }] })],
    [...offering({ resources: {}, prompts: {} }), ask('prompts/list'), result({ prompts: [{ name: 'greet' }] })],
  ),
  'endless-paging': onWire(
    'endless-paging',
    LIST,
    [result({ nextCursor: 'again' }), ask('tools/list', { cursor: 'again' }), result({ nextCursor: 'again' })],
    [result({ nextCursor: 'second' }), NEXT_PAGE, result({ tools: [{ name: 'reset' }], nextCursor: ABSENT })],
  ),
  'invalid-cursor': onWire(
    'invalid-cursor',
    ask('tools/list', { cursor: 'plugproof-no-such-cursor' }),
    error(-32000),
    error(-32602),
  ),
  'unstable-list': onWire('unstable-list', [LIST, firstPage('echo'), LIST], firstPage('reset'), firstPage('echo')),
  'cache-hints': onWire(
    'cache-hints',
    LIST,
    result({ tools: [{ name: 'echo' }], ttlMs: ABSENT }),
    result({ tools: [{ name: 'echo' }], ttlMs: 0, cacheScope: 'private' }),
  ),
  'tool-name': onWire(
    'tool-name',
    LIST,
    tool({ name: 'bad name!' }),
    tool(),
    'Two different tools of one name are an error.',
  ),
  'input-schema': onWire('input-schema', LIST, tool({ inputSchema: {} }), tool({ inputSchema: { type: 'object' } })),
  'invalid-schema': onWire(
    'invalid-schema',
    LIST,
    taking({ all: { type: 'bool' } }),
    result({ tools: [{ name: 'echo', inputSchema: { properties: { text: { type: 'string' } } } }] }),
    'It is a warning for another dialect, or before 2025-11-25.',
  ),
  'output-shape': onWire(
    'output-shape',
    LIST,
    tool({ outputSchema: { type: 'array' } }),
    tool({ name: 'echo', outputSchema: { type: 'object' } }),
  ),
  'output-mismatch': onWire(
    'output-mismatch',
    [LIST, tool({ name: 'echo', outputSchema: { properties: { text: { type: 'string' } } } }), ECHO],
    result({ structuredContent: { text: 7 } }),
    result(echoed),
  ),
  'structured-text': onWire(
    'structured-text',
    ECHO,
    result({ content: [], ...echoed }),
    result({ content: [text('{"text":"examplezpahg"}')], ...echoed }),
  ),
  'oversized-result': onWire(
    'oversized-result',
    ECHO,
    result({ content: [text('word word word …')] }),
    result({ content: [text('{"text":"examplezpahg"}')] }),
    'The failing text has 40,000 words.',
  ),
  'image-type': onWire(
    'image-type',
    ECHO,
    result({ content: [{ type: 'image', data: 'iVBORw0KGgo…', mimeType: 'image/jpeg' }] }),
    result({ content: [{ type: 'image', data: 'iVBORw0KGgo…', mimeType: 'image/png' }] }),
    'The bytes are those of a PNG.',
  ),
  'app-resource': onWire(
    'app-resource',
    [
      LIST,
      tool({ name: 'echo', _meta: { ui: { resourceUri: 'ui://echo' } } }),
      ask('resources/read', { uri: 'ui://echo' }),
    ],
    error(-32002),
    result({ contents: [{ uri: 'ui://echo', text: '<p>Echo</p>' }] }),
  ),
  'unknown-tool': onWire(
    'unknown-tool',
    ask('tools/call', { name: 'plugproof_absent' }),
    result({ content: [text('Done')] }),
    error(-32602),
  ),
  'argument-validation': onWire(
    'argument-validation',
    ask('tools/call', { name: 'echo', arguments: {} }),
    result({ structuredContent: { text: 'undefined' } }),
    result({ content: [text('text is required')], isError: true }),
  ),
  'header-annotation': onWire(
    'header-annotation',
    post(undefined, { method: 'tools/list' }),
    response(200, undefined, taking({ ratio: { type: 'number', 'x-mcp-header': 'Ratio' } }).body),
    response(
      200,
      undefined,
      tool({ name: 'echo', inputSchema: { properties: { text: { type: 'string', 'x-mcp-header': 'Text' } } } }).body,
    ),
    'On stdio it is a note.',
  ),
  'resource-shape': onWire(
    'resource-shape',
    ask('resources/read', { uri: 'note://first' }),
    result({ contents: [{ uri: 'note://first', text: ABSENT }] }),
    result({ contents: [{ uri: 'note://first', text: 'A note.' }] }),
  ),
  'unknown-resource': onWire(
    'unknown-resource',
    ask('resources/read', { uri: 'plugproof://absent/resource' }),
    result({ contents: [] }),
    error(-32602),
  ),
  'unknown-prompt': onWire(
    'unknown-prompt',
    ask('prompts/get', { name: 'plugproof_absent' }),
    result({ messages: [{ content: text('Greet undefined.') }] }),
    error(-32602),
  ),
  completion: onWire(
    'completion',
    ask('completion/complete'),
    result({ completion: { values: Array(101).fill('Ada') } }),
    result({ completion: { values: ['Ada'] } }),
  ),
  logging: onWire(
    'logging',
    [],
    [...offering({ prompts: {}, logging: ABSENT }), ECHO, LOG],
    offering({ prompts: {}, logging: {} }),
  ),
  'unrequested-log': onWire('unrequested-log', ECHO, [LOG, result(echoed)], result(echoed)),
  progress: onWire('progress', ECHO, progress(2, 1), progress(1, 2)),
  'client-capability': onWire(
    'client-capability',
    [ask('initialize', { capabilities: {} }), ECHO],
    ROOTS,
    result(echoed),
  ),
  'early-request': onWire(
    'early-request',
    ask('initialize'),
    [ROOTS, result({ protocolVersion: '2025-11-25' })],
    result({ protocolVersion: '2025-11-25' }),
  ),
  'input-required': onWire(
    'input-required',
    ask('tools/call', { name: 'echo', _meta: { [`${KEY}clientCapabilities`]: {} } }),
    result({ resultType: 'input_required', inputRequests: { a: { method: 'roots/list' } } }),
    result({ resultType: 'complete' }),
  ),
  subscription: onWire(
    'subscription:unasked',
    [
      ask('subscriptions/listen', { notifications: { toolsListChanged: true } }),
      say({ method: 'notifications/subscriptions/acknowledged' }),
    ],
    say({ method: 'notifications/prompts/list_changed' }),
    [],
  ),
  'http-reply': onWire(
    'http-reply',
    post(undefined, { method: 'initialize' }),
    response(200, { 'content-type': 'text/plain' }),
    response(200, { 'content-type': 'application/json' }),
  ),
  origin: onWire(
    'origin',
    post({ origin: 'http://plugproof.invalid' }),
    response(200),
    response(403),
    'It is a warning if the server is remote, asks for credentials or checks the Host header.',
  ),
  'bind-address': onWire('bind-address', [], response('listens on 0.0.0.0'), response('listens on 127.0.0.1')),
  'version-header': onWire(
    'version-header',
    post({ 'mcp-protocol-version': '1999-01-01' }),
    response(200),
    response(400),
  ),
  'get-stream': onWire(
    'get-stream',
    request('GET /mcp'),
    response(200, { 'content-type': 'application/json' }),
    response(405),
  ),
  'session-id': onWire(
    'session-id',
    post(undefined, { method: 'initialize' }),
    response(200, { 'mcp-session-id': 'a session …' }),
    response(200, { 'mcp-session-id': '…-…-4…-…-…' }),
    'The passing id is a random UUID. An id that is not ASCII is an error.',
  ),
  'session-lifecycle': onWire(
    'session-lifecycle',
    [
      request('DELETE /mcp', { 'mcp-session-id': '…' }),
      response(200),
      post({ 'mcp-session-id': '…' }, { method: 'ping' }),
    ],
    response(400),
    response(404),
  ),
  'second-client': onWire(
    'second-client',
    [post(undefined, { method: 'initialize' }), response(200), post(undefined, { method: 'initialize' })],
    response(400, undefined, error(-32600, { message: 'Already initialized' }).body),
    response(200),
  ),
  'header-mismatch': onWire(
    'header-mismatch',
    post({ 'mcp-method': 'tools/list' }, { method: 'server/discover' }),
    response(200),
    response(400, undefined, error(-32020).body),
  ),
  'http-unknown-method': onWire(
    'http-unknown-method',
    post(undefined, { method: 'plugproof/unknown' }),
    response(200, undefined, error(-32601).body),
    response(404, undefined, error(-32601).body),
  ),
  'modern-only-http': onWire('modern-only-http', request('GET /mcp'), response(200), response(405)),
  'sse-stream': onWire(
    'sse-stream',
    post(),
    response(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': ABSENT }),
    response(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }),
  ),
  'token-check': onWire(
    'token-check',
    post({ authorization: 'Bearer …invalid…' }),
    response(200),
    response(401),
    'A refusal with another status is a warning.',
  ),
  'resource-metadata': onWire(
    'resource-metadata',
    METADATA,
    response(200, undefined, { resource: '…/mcp', authorization_servers: [] }),
    response(200, undefined, { resource: '…/mcp', authorization_servers: ['http…'] }),
  ),
  'auth-scope': onWire('auth-scope', post({ authorization: ABSENT }), challenge(''), challenge(', scope="notes"')),
};

const TRANSPORT_NAMES = { stdio: 'stdio', 'streamable-http': 'Streamable HTTP', sse: 'HTTP+SSE' };

/** Says when the probe makes a check, unless it always does. */
function scopeOf({ from, to, transports, calls }) {
  const revisions =
    from === to ? from && `in ${from}` : [from && `from ${from}`, to && `up to ${to}`].filter(Boolean).join(' ');
  const limits = [
    transports && `over ${transports.map((name) => TRANSPORT_NAMES[name]).join(' or ')}`,
    revisions,
    calls && 'when a call is made',
  ].filter(Boolean);
  return limits.length > 0 ? `This is checked only ${limits.join(', ')}.` : undefined;
}

const withScope = ([check, example]) => [
  check,
  { ...example, note: [scopeOf(CHECKS[check]), example.note].filter(Boolean).join(' ') || undefined },
];

export const protocol = {
  ...Object.fromEntries(Object.entries(CHECK_EXAMPLES).map(withScope)),
  'start-failed': inServer(
    'const region = process.env.NOTES_REGION.toLowerCase();',
    'const region = process.env.NOTES_REGION?.toLowerCase();',
  ),
  crashed: inServer(
    { onCall: "JSON.parse('not JSON');" },
    { onCall: "try {\n  JSON.parse('not JSON');\n} catch (error) {\n  console.error(error.message);\n}" },
  ),
  'tool-exception': inFacts(
    'What came of a call',
    (call) => ({ probe: { calls: [{ kind: 'tool', name: 'find_note', ...call }] } }),
    { status: 'fail', code: 'threw', reason: "Cannot read properties of undefined (reading 'title')" },
    { status: 'not-checked', code: 'refused', reason: 'refused: There is no such note' },
  ),
  timeout: inServer(
    { before: 'await new Promise((ready) => setTimeout(ready, 90_000));', options: { timeout: 1 } },
    'const ready = new Promise((done) => setTimeout(done, 90_000).unref());',
  ),
  'slow-start': inFacts(
    'The time to the first reply',
    (shown) => ({ probe: { startupMs: Number.parseFloat(shown) * 1000 } }),
    '12 s',
    '0.4 s',
  ),
  'stderr-flood': inServer(
    "console.error('Loaded a note.\\n'.repeat(10_000));",
    "console.error('Loaded 10,000 notes.');",
  ),
};
