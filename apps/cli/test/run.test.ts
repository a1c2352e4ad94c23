import assert from 'node:assert/strict';
import { readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, plugproof, REPOSITORY } from '@plugproof/testkit';
import { assertExit } from '@plugproof/testkit/exit';
import { scriptedModel } from '@plugproof/testkit/model';
import MarkdownIt from 'markdown-it';
import footnotes from 'markdown-it-footnote';

const TESTKIT = join(REPOSITORY, 'packages/testkit');
const SERVER = { 'server.mjs': readFileSync(join(TESTKIT, 'servers/faulty.mjs')) };
const NOTES = { command: 'node', args: ['server.mjs'], allowedTools: ['echo'] };
const ECHO = { id: 'a', server: 'notes', tool: 'echo', args: { text: 'hi' } };

function project(config = {}, files = {}) {
  const cwd = folder({ ...SERVER, 'plugproof.config.json': { servers: { notes: NOTES }, ...config }, ...files });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const events = () =>
    read('a.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { cwd, read, events, cli: (line, env) => plugproof([...line.split(' '), '--audit', 'a.jsonl'], { cwd, env }) };
}

test("the manual's request stores and reads an entity in the real server-memory, confined, and its footnotes pair up", async () => {
  const [, request] = /```yaml\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, 'docs/run-and-ask.md'), 'utf8'));
  const cwd = folder({ 'request.yaml': request });
  const memory = realpathSync(join(TESTKIT, 'node_modules/@modelcontextprotocol/server-memory/dist/index.js'));
  const flags = '--call create_entities,open_nodes --env MEMORY_FILE_PATH=/tmp/memory.jsonl --format json'.split(' ');
  const result = await plugproof(['run', 'request.yaml', ...flags, '--', 'node', memory], { cwd });
  assertExit(result, 0);
  const { text, provenance } = result.json().claims[1];
  assert.deepEqual([JSON.parse(text).entities[0].name, provenance.sandbox.verified], ['Ada', true]);
  const page = new MarkdownIt().use(footnotes).render(readFileSync(join(cwd, 'memory.md'), 'utf8'));
  const found = (pattern) => [...page.matchAll(pattern)].map((match) => match[1]);
  assert.deepEqual(
    [found(/href="#(fn\d+)"/g), found(/<li id="(fn\d+)"/g)],
    [
      ['fn1', 'fn2'],
      ['fn1', 'fn2'],
    ],
  );
});

test('each outcome of a request has its exit code', async () => {
  const servers = {
    notes: NOTES,
    dead: { ...NOTES, args: ['server.mjs', 'crash:start'] },
    absent: { ...NOTES, command: 'dnx', args: ['notes@1.0.0'] },
  };
  for (const [step, code, output] of [
    [{ expect: { text: 'bye' } }, 1, /expected that the result contains "bye"/],
    [{ server: 'nites' }, 2, /did you mean "notes"/],
    [{ tool: 'reset', args: {} }, 3, /not among the allowed tools/],
    [{ server: 'dead' }, 4, /unavailable/],
    [{ server: 'absent' }, 4, /unavailable/],
  ]) {
    const { cli, events } = project({ servers }, { 'r.json': { goal: 'Echo', gather: [{ ...ECHO, ...step }] } });
    assertExit(await cli('run r.json'), code, output);
    assert.equal(
      events().some(({ type }) => type === 'call'),
      code === 1,
    );
  }
});

test("a folder's server does not hide the configured one of the same name", async () => {
  const { cli } = project(
    {},
    {
      '.claude-plugin/plugin.json': { name: 'notes' },
      '.mcp.json': { mcpServers: { notes: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'] } } },
      'r.json': { goal: 'Echo', gather: [ECHO] },
    },
  );
  assertExit(await cli('run r.json'), 0);
});

test('a JSON-RPC error can be expected', async () => {
  const script = SERVER['server.mjs']
    .toString()
    .replace("'tools/call': callTool", "'tools/call': () => refuse(-32603, 'Out of ink')");
  const { cli } = project(
    {},
    { 'server.mjs': script, 'r.json': { goal: 'Fail', gather: [{ ...ECHO, expect: { error: 'Out of ink' } }] } },
  );
  assertExit(await cli('run r.json'), 0);
});

test('a report file that is sure to be lost stops the run before anything starts', async () => {
  for (const report of [
    { file: 'r.md', format: 'pdf' },
    { file: 'no/r.md' },
    { file: 'r.json' },
    { file: 'plugproof.config.json' },
    { format: 'pdf' },
  ]) {
    const { cli, events } = project({}, { 'r.json': { goal: 'Echo', gather: [ECHO], report } });
    assertExit(await cli('run r.json'), 2, /report/);
    assert.deepEqual(
      events().map(({ type }) => type),
      ['start', 'end'],
    );
  }
});

test('ask uses a proposed name only if it is plain, new and suits the format', async (t) => {
  const names = ['greeting.md', 'greeting.md', '../up.md', 'greeting.pdf', 'AGENTS.md'];
  const { url, requests } = await scriptedModel(
    t,
    names.flatMap((file) => [{ gather: [ECHO], report: { file } }, 'It said hi [a].']),
  );
  const { cwd, cli, read } = project({ model: { url, name: 'tiny' } });
  for (const _ of names) assertExit(await cli('ask Greet --model-key-env K', { K: 'open sesame' }), 0, /Model-written/);
  const reports = readdirSync(cwd).filter((name) => /\.(md|pdf)$/.test(name));
  assert.deepEqual(reports.sort(), [
    'ask-report-2.md',
    'ask-report-3.md',
    'ask-report-4.md',
    'ask-report.md',
    'greeting.md',
  ]);
  assert.equal(requests[0].headers.authorization, 'Bearer open sesame');
  assert.match(read('a.jsonl'), /"promptTokens":100/);
  assert.doesNotMatch(read('a.jsonl'), /sesame/);
});

test('a dry run calls nothing, and prints a request that run takes', async (t) => {
  const { url } = await scriptedModel(t, [{ gather: [ECHO] }]);
  const { cli, events } = project();
  const planned = await cli(`ask Greet --model-url ${url} --model tiny --dry-run`);
  assert.equal(
    events().some(({ type }) => type === 'call' || type === 'write'),
    false,
  );
  assertExit(await project({}, { 'r.json': planned.stdout }).cli('run r.json'), 0, /hi/);
});

test('a report that cannot be written in the end is said so, with exit 1', async (t) => {
  const out = folder();
  const { url } = await scriptedModel(t, [
    { gather: [ECHO] },
    () => rmSync(out, { recursive: true }) ?? 'It said hi [a].',
  ]);
  assertExit(
    await project({ model: { url, name: 'tiny' } }).cli(`ask Greet -o ${out}/r.md`),
    1,
    /report: NOT WRITTEN — /,
  );
});

test('there is no default model, and a configuration that was only found cannot send a key', async (t) => {
  const { url, requests } = await scriptedModel(t, [{ gather: [ECHO] }]);
  assertExit(await project().cli('ask Greet'), 2, /no default/);
  const { cli } = project({ model: { url, name: 'tiny', keyEnv: 'K' } });
  assertExit(await cli('ask Greet', { K: 'open sesame' }), 3, /asks to send the variable K/);
  assert.equal(requests.length, 0);
  assertExit(await cli('ask Greet --dry-run --config plugproof.config.json', { K: 'open sesame' }), 0);
});
