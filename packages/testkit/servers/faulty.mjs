#!/usr/bin/env node
// A correct stdio MCP server with no dependencies, which commits the faults that it is given:
//
//   node faulty.mjs [FAULT…] [--era=legacy|modern|dual] [--revision=2025-03-26]
//
// A fault is named after the check that it trips, with `:variant` where there are several ways to trip it.
// MCP_TOOLS (a JSON list), MCP_RESULT (the JSON result of every call), MCP_INSTRUCTIONS and MCP_VERSION replace the
// defaults. It is one file so that a test can copy it into a package.
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';

const args = process.argv.slice(2);
const fault = (name) => args.includes(name);
const option = (name) => args.find((arg) => arg.startsWith(`--${name}=`))?.split('=')[1];
const era = option('era') ?? 'legacy';
const revision = option('revision') ?? '2025-11-25';
const { env } = process;

const MODERN = '2026-07-28';
const KEY = 'io.modelcontextprotocol/';
const serverInfo = { name: 'faulty', version: env.MCP_VERSION ?? '1.0.0' };
const instructions = env.MCP_INSTRUCTIONS;
const capabilities = { tools: { listChanged: true }, resources: {}, prompts: {}, completions: {}, logging: {} };
if (fault('undeclared-capability')) delete capabilities.prompts;
if (fault('undeclared-capability:tools')) delete capabilities.tools;
if (fault('logging')) delete capabilities.logging;

const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const echo = {
  name: 'echo',
  description: 'Returns the text that it is given.',
  inputSchema: object({ text: { type: 'string' } }),
  outputSchema: object({ text: { type: 'string' } }),
  annotations: { readOnlyHint: true },
};
const reset = { name: 'reset', description: 'Forgets everything.', inputSchema: object({}) };
const tools = env.MCP_TOOLS ? JSON.parse(env.MCP_TOOLS) : [echo, reset];
if (fault('tool-name')) reset.name = 'bad name!';
if (fault('tool-name:duplicate')) tools.push({ ...reset, description: 'Forgets nothing.' });
if (fault('tool-name:twin')) tools.push(reset);
if (fault('input-schema')) reset.inputSchema = {};
if (fault('invalid-schema')) reset.inputSchema = object({ all: { type: 'bool' } });
if (fault('invalid-schema:dialect')) reset.inputSchema.$schema = 'https://example.invalid/dialect';
if (fault('output-shape')) reset.outputSchema = { type: 'array' };
if (fault('invalid-result')) reset.description = null;
if (fault('--app')) echo._meta = { ui: { resourceUri: 'ui://echo' } };
if (fault('--mirror-header')) echo.inputSchema.properties.text['x-mcp-header'] = 'Text';
if (fault('header-annotation')) reset.inputSchema = object({ ratio: { type: 'number', 'x-mcp-header': 'Ratio' } });

const write = (text) => process.stdout.write(fault('stdout-pollution:no-newline') ? text : `${text}\n`);
const send = (message) => write(JSON.stringify({ jsonrpc: '2.0', ...message }));
const refuse = (code, message, data) => ({ error: { code, message, data } });
const text = (value) => ({ type: 'text', text: value });
const log = () => send({ method: 'notifications/message', params: { level: 'info', data: 'working' } });
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';
const SILENCE = Symbol('silence');
let listings = 0;

/** Two pages, so that a client which reads only the first is found out. */
function listTools({ cursor }) {
  if (fault('crash:listing')) process.exit(1);
  if (fault('crash:after-listing') && cursor) setImmediate(() => process.exit(1));
  if (fault('hang:listing')) return SILENCE;
  if (fault('offline:listing')) return refuse(-32603, 'fetch failed');
  if (fault('refused:listing')) return refuse(-32603, 'No such account');
  if (fault('message-limit')) return { tools: [{ ...reset, description: 'x'.repeat(17 * 2 ** 20) }] };
  if (fault('endless-paging')) return { tools, nextCursor: 'again' };
  if (fault('endless-paging:empty')) return { tools, nextCursor: '' };
  if (fault('endless-paging:fresh')) return { tools: [], nextCursor: `page-${listings++}` };
  const second = fault('--empty-cursor') ? '' : 'second';
  if (cursor === undefined) {
    if (fault('unstable-list') && listings++ > 0) tools.reverse();
    return tools.length > 1 ? { tools: tools.slice(0, 1), nextCursor: second } : { tools };
  }
  if (cursor === second) return { tools: tools.slice(1) };
  return refuse(fault('invalid-cursor') ? -32000 : -32602, 'Invalid cursor');
}

function callTool({ name, arguments: given = {}, _meta }) {
  if (fault('crash:any-call')) process.exit(1);
  if (fault('--log-refusals')) writeSync(2, 'A line of a traceback.\n'.repeat(2000));
  if (typeof name !== 'string') return refuse(fault('invalid-params') ? -32000 : -32602, 'name must be a string');
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool && fault('unknown-tool:crash')) process.exit(1);
  if (!tool) return fault('unknown-tool') ? { content: [text('Done')] } : refuse(-32602, `Unknown tool ${name}`);
  const missing = (tool.inputSchema?.required ?? []).find((key) => given[key] === undefined);
  if (missing && !fault('argument-validation')) return { content: [text(`${missing} is required`)], isError: true };
  if (fault('crash:call')) process.exit(1);
  if (fault('hang:call')) return SILENCE;
  if (fault('logging') || fault('unrequested-log')) log();
  for (const progress of fault('progress') ? [2, 1] : [1, 2]) {
    const progressToken = _meta?.progressToken;
    if (progressToken !== undefined) send({ method: 'notifications/progress', params: { progressToken, progress } });
  }
  if (fault('client-capability') || fault('input-required:request')) send({ id: 0, method: 'roots/list' });
  if (fault('input-required')) return { resultType: 'input_required', inputRequests: { a: { method: 'roots/list' } } };
  if (env.MCP_RESULT) return JSON.parse(env.MCP_RESULT);
  if (fault('invalid-result:call')) return { content: 'Done' };
  if (fault('oversized-result')) return { content: [text('word '.repeat(40_000))], structuredContent: { text: '' } };
  if (fault('--image')) {
    const image = { type: 'image', data: PNG, mimeType: fault('image-type') ? 'image/jpeg' : 'image/png' };
    return { content: [image], structuredContent: { text: given.text } };
  }
  if (tool !== echo) return { content: [text(JSON.stringify(given))] };
  const structuredContent = { text: fault('output-mismatch') ? 7 : String(given.text) };
  const content = fault('structured-text') ? [] : [text(JSON.stringify(structuredContent))];
  return fault('output-mismatch:absent') ? { content } : { content, structuredContent };
}

function readResource({ uri }, modern) {
  if (uri === 'note://first') return { contents: [fault('resource-shape') ? { uri } : { uri, text: 'A note.' }] };
  if (uri === 'ui://echo' && !fault('app-resource')) return { contents: [{ uri, text: '<p>Echo</p>' }] };
  return fault('unknown-resource') ? { contents: [] } : refuse(modern ? -32602 : -32002, 'No such resource');
}

function getPrompt({ name, arguments: given }) {
  if (name !== 'greet' && !fault('unknown-prompt')) return refuse(-32602, 'No such prompt');
  if (name === 'greet' && !given?.who) return refuse(-32602, 'who is required');
  return { messages: [{ role: 'user', content: text(`Greet ${given?.who}.`) }] };
}

function listen({ notifications }, _modern, id) {
  const _meta = { [`${KEY}subscriptionId`]: fault('subscription') ? 'another' : id };
  send({ method: 'notifications/subscriptions/acknowledged', params: { _meta, notifications } });
  if (fault('subscription:unasked')) send({ method: 'notifications/prompts/list_changed', params: { _meta } });
  return SILENCE;
}

function initialize({ protocolVersion }) {
  if (fault('early-request')) send({ id: 0, method: 'roots/list' });
  if (fault('version-negotiation:refuse') && protocolVersion !== '2024-11-05') return refuse(-32602, 'Unsupported');
  const offered = fault('version-negotiation:unknown') ? '1.0' : revision;
  const echoes = fault('version-negotiation') || fault('version-negotiation:refuse');
  return { protocolVersion: echoes ? protocolVersion : offered, capabilities, serverInfo, instructions };
}

const SHARED = {
  'tools/list': listTools,
  'tools/call': callTool,
  'resources/list': () => ({ resources: [{ uri: 'note://first', name: 'first' }] }),
  'resources/templates/list': () => ({ resourceTemplates: [{ uriTemplate: 'note://{id}', name: 'note' }] }),
  'resources/read': readResource,
  'prompts/list': () => ({ prompts: [{ name: 'greet', arguments: [{ name: 'who', required: true }] }] }),
  'prompts/get': getPrompt,
  'completion/complete': () => ({ completion: { values: Array(fault('completion') ? 101 : 1).fill('Ada') } }),
};
if (fault('capability-not-served')) {
  for (const method of Object.keys(SHARED)) if (method.startsWith('resources/')) delete SHARED[method];
}
if (fault('capability-not-served:prompts')) for (const method of ['prompts/list', 'prompts/get']) delete SHARED[method];
if (fault('capability-not-served:tools')) delete SHARED['tools/list'];
if (fault('capability-not-served:silent')) SHARED['prompts/list'] = () => SILENCE;
const LEGACY_METHODS = {
  ...SHARED,
  initialize,
  ping: () => (fault('ping') ? refuse(-32601, 'Method not found') : {}),
  'logging/setLevel': ({ level }) => (level === 'info' ? {} : refuse(-32602, 'Unknown level')),
};
const MODERN_METHODS = {
  ...SHARED,
  'server/discover': () => ({ supportedVersions: fault('discover') ? MODERN : [MODERN], capabilities, instructions }),
  'subscriptions/listen': listen,
};

function unknownMethod() {
  if (fault('unknown-method:crash')) process.exit(1);
  if (fault('unknown-method:silent')) return SILENCE;
  if (fault('unknown-method')) return {};
  return refuse(fault('unknown-method:code') ? -32603 : -32601, 'Method not found');
}

function answerModern({ id, method, params }) {
  const requested = params._meta?.[`${KEY}protocolVersion`] ?? params.protocolVersion;
  if (requested !== undefined && requested !== MODERN && !(fault('unsupported-version') && params._meta)) {
    return refuse(-32022, 'Unsupported protocol version', { supported: [MODERN], requested });
  }
  if (!params._meta?.[`${KEY}clientCapabilities`] && !fault('missing-meta')) return refuse(-32602, '_meta is missing');
  if (fault('reserved-error-code') && params.name === 'echo') return refuse(-32050, 'Busy');
  const answer = (MODERN_METHODS[method] ?? unknownMethod)(params, true, id);
  if (answer === SILENCE || answer.error) return answer;
  return {
    ...(fault('result-type') ? {} : { resultType: 'complete' }),
    ...(/list$|read$|discover$/.test(method) && !fault('cache-hints') ? { ttlMs: 0, cacheScope: 'private' } : {}),
    ...(fault('server-identity') ? {} : { _meta: { [`${KEY}serverInfo`]: serverInfo } }),
    ...answer,
  };
}

let deaf = false;
function answer({ id, method, params = {} }) {
  if (method === 'server/discover' && fault('early-discover')) process.exit(1);
  if (method === 'server/discover' && fault('early-discover:deaf')) deaf = true;
  if (deaf || (method === 'server/discover' && fault('early-discover:silent'))) return SILENCE;
  const modern = era === 'modern' || (era === 'dual' && params._meta?.[`${KEY}protocolVersion`] !== undefined);
  return modern ? answerModern({ id, method, params }) : (LEGACY_METHODS[method] ?? unknownMethod)(params, false);
}

function replyTo(message) {
  if (typeof message?.method !== 'string') {
    const isReply = message?.result !== undefined || message?.error !== undefined;
    return isReply ? undefined : { id: null, ...refuse(-32600, 'Invalid request') };
  }
  if (message.id === undefined) {
    const known = message.method === 'notifications/initialized' && fault('notification-reply:unknown');
    const replies = fault('notification-reply') || (fault('notification-reply:unknown') && !known);
    return replies ? { id: null, ...refuse(-32601, 'Method not found') } : undefined;
  }
  const body = answer(message);
  if (body === SILENCE || (message.id === 0 && fault('reply-id:zero'))) return undefined;
  const id = fault('reply-id') ? String(message.id) : fault('reply-id:other') ? 'other' : message.id;
  const reply = body.error ? { id, ...body } : { id, result: body };
  if (fault('reply-id:twice') && message.method === 'tools/list') send(reply);
  return fault('invalid-envelope') ? { jsonrpc: undefined, ...reply } : reply;
}

function onLine(line) {
  let message;
  try {
    message = JSON.parse(line);
  } catch {
    if (fault('malformed-input:crash')) process.exit(1);
    deaf ||= fault('malformed-input:deaf');
    return send({ id: null, ...refuse(fault('malformed-input') ? -32603 : -32700, 'Parse error') });
  }
  if (Array.isArray(message) && !fault('batch')) {
    return write(JSON.stringify(message.map((one) => ({ jsonrpc: '2.0', ...replyTo(one) }))));
  }
  const reply = replyTo(message);
  if (reply && fault('stdout-pollution:pretty')) write(JSON.stringify({ jsonrpc: '2.0', ...reply }, null, 2));
  else if (reply) send(reply);
}

if (fault('crash:start')) {
  console.error('Error: cannot open the database');
  process.exit(1);
}
if (fault('stdout-pollution')) write('Server started');
if (fault('stdout-pollution:blank')) write('');
if (fault('stdout-pollution:json')) write('{"level":"info","msg":"started"}');
if (fault('stdout-pollution:unended')) process.stdout.write('Loading... ');
if (fault('stdout-pollution:bytes')) process.stdout.write(Buffer.from([0xff, 0xfe, 0x0a]));
if (fault('stderr-flood')) process.stderr.write('A line of logging.\n'.repeat(20_000));
if (fault('stdin-close') || fault('hang:start')) setInterval(() => {}, 1000);
if (!fault('hang:start')) {
  setTimeout(() => createInterface({ input: process.stdin }).on('line', onLine), Number(option('delay') ?? 0));
}
