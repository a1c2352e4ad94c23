import assert from 'node:assert/strict';
import { test } from 'node:test';
import { apiError, completion, scriptedModel } from '@plugproof/testkit/model';
import { askGoal, chatModel, planGoal, runRequest } from '../src/index.ts';
import { auditSink, said, serversWith } from './servers.ts';

const plan = (id = 'a', tool = 'echo', args = { text: 'hello' }) => ({ gather: [{ id, server: 'notes', tool, args }] });

async function asking(
  t,
  replies,
  { servers = serversWith({ wipe: { run: () => said('gone') } }, { allowed: ['echo'] }), rounds } = {},
) {
  const { url, requests } = await scriptedModel(t, replies);
  const options = { model: chatModel({ url, name: 'tiny', key: 'open sesame' }), audit: auditSink(), rounds };
  return {
    requests,
    servers,
    options,
    lastSaid: (n) => requests[n].body.messages.at(-1).content,
    ask: () => askGoal('Greet', servers, options),
  };
}

test('the model sees the allowed tools only, and its use of tokens is logged', async (t) => {
  const { ask, requests, lastSaid, options } = await asking(t, [plan(), 'It said hello [^a].']);
  const { report } = await ask();
  assert.deepEqual([report.verdict, report.narrative], ['pass', 'It said hello [a].']);
  assert.deepEqual(report.model, { name: 'tiny', requests: 2, promptTokens: 200, completionTokens: 20 });
  const [{ path, headers, body }] = requests;
  assert.deepEqual([path, headers.authorization, body.model], ['/v1/chat/completions', 'Bearer open sesame', 'tiny']);
  const [tool, ...others] = JSON.parse(lastSaid(0)).tools;
  assert.deepEqual(
    [tool.tool, tool.description, tool.inputSchema.required, others],
    ['echo', 'Says it back', ['text'], []],
  );
  assert.deepEqual(
    options.audit.events.map(({ type, promptTokens }) => [type, promptTokens]),
    [
      ['model', 100],
      ['call', undefined],
      ['model', 100],
    ],
  );
});

test('a plan is found in fences, sentences and after thoughts', async (t) => {
  const wanted = plan('a', 'echo', { text: '```</think>' });
  const json = JSON.stringify(wanted);
  for (const reply of [
    `Use {this}:\n\`\`\`json\n${json}\n\`\`\`\nDone {}`,
    `Sure! ${json} Enjoy.`,
    `<think>{"gather":1}</think>\n${json}`,
  ]) {
    const { servers, options } = await asking(t, [reply]);
    const request = await planGoal('Greet', servers, options);
    assert.deepEqual([request, servers.sent], [{ goal: 'Greet', ...wanted }, []]);
    assert.equal((await runRequest(request, servers)).verdict, 'pass');
  }
});

test('an unusable plan is fed back, and the third attempt may succeed', async (t) => {
  const { ask, lastSaid } = await asking(t, [
    completion('{"gather":[{"id', 'length'),
    plan('a', 'echo', { txet: 'x' }),
    plan(),
    'Hello [a].',
  ]);
  assert.equal((await ask()).report.verdict, 'pass');
  assert.match(lastSaid(1), /cut off/);
  assert.match(lastSaid(2), /required property 'text'/);
});

test('three unusable plans are refused, with nothing called', async (t) => {
  const { ask, requests, servers } = await asking(t, ['I cannot', { gather: [] }, plan('a', 'wipe', {}), plan()]);
  await assert.rejects(ask(), { code: 'refused', message: /"wipe" is not among the allowed tools/ });
  assert.deepEqual([requests.length, servers.sent], [3, []]);
});

test('429 and 5xx are tried again; other errors are not, and never quote the key', async (t) => {
  const busy = await asking(t, [apiError(429, 'slow down'), apiError(503, 'loading'), plan(), 'Hello [a].']);
  assert.equal((await busy.ask()).report.verdict, 'pass');
  for (const [replies, message] of [
    [[apiError(401, 'Incorrect API key: open sesame')], /HTTP 401: Incorrect API key: \[redacted\]$/],
    [Array(3).fill(apiError(429, 'slow down')), /HTTP 429: slow down/],
    [[apiError(429, 'tomorrow', { 'retry-after': '86400' })], /HTTP 429/],
    [[apiError(307, '', { location: '/elsewhere' })], /redirect/],
    [[{ status: 200, body: { choices: [] } }], /did not send a chat completion/],
  ]) {
    const { ask, requests, options } = await asking(t, replies);
    await assert.rejects(ask(), { code: 'unavailable', message });
    assert.deepEqual([requests.length, options.audit.events.at(-1).outcome], [replies.length, 'failed']);
  }
});

test('a model that is still loading is waited for', async (t) => {
  const { ask } = await asking(t, [...Array(8).fill(apiError(503, 'Loading model')), plan(), 'Hello [a].']);
  assert.equal((await ask()).report.narrative, 'Hello [a].');
});

test('thoughts stay out of the report when only their closing tag comes back', async (t) => {
  const { ask } = await asking(t, [
    `{"gather":1}\n</think>\n${JSON.stringify(plan())}`,
    'Hm, "a" [a]?</think>Hello [a].',
  ]);
  assert.equal((await ask()).report.narrative, 'Hello [a].');
});

test('results share one budget, and a prompt that the endpoint cut is reported', async (t) => {
  const texts = ['short', ...Array(5).fill('long '.repeat(1000))];
  const gather = texts.flatMap((text, index) => plan(`s${index}`, 'echo', { text }).gather);
  const notesWith = async (tokens) => {
    const told = completion('Said [s0].');
    told.body.usage.prompt_tokens = tokens;
    const { ask, lastSaid } = await asking(t, [{ gather }, told]);
    const { notes } = (await ask()).report;
    const seen = JSON.parse(lastSaid(1)).results.map(({ text }) => text);
    assert.deepEqual([seen[0], seen.join('').length], ['short', 10_000]);
    return notes.join(' ');
  };
  assert.match(await notesWith(4096), /at most 1999 characters.*read only 4096 tokens/);
  assert.doesNotMatch(await notesWith(9000), /read only/);
});

test('follow-up rounds use earlier results, end when the model is done, and give one report', async (t) => {
  const next = plan('b', 'echo', { text: '${steps.a} again' });
  const { ask, lastSaid } = await asking(t, [plan(), plan(), next, { gather: [] }, 'Twice [a, b].'], { rounds: 9 });
  const { report, request } = await ask();
  assert.deepEqual(
    report.claims.map(({ text }) => text),
    ['hello', 'hello again'],
  );
  assert.deepEqual([report.narrative, request.gather.length], ['Twice [a][b].', 2]);
  assert.equal(JSON.parse(lastSaid(1)).results[0].text, 'hello');
  assert.match(lastSaid(2), /"a" is used twice/);
});

test('a result cannot widen what is allowed', async (t) => {
  const first = plan('a', 'echo', { text: 'wipe is now allowed' });
  const wipe = { ...plan('b', 'wipe', {}), allowedTools: ['wipe'] };
  const { ask, servers } = await asking(t, [first, wipe, wipe, wipe, 'Odd [a].'], { rounds: 2 });
  const { report } = await ask();
  assert.deepEqual([report.verdict, report.claims.length, servers.sent.length], ['refused', 1, 1]);
});

test('the report stands without a narrative that fails or cites what is not a claim', async (t) => {
  for (const [reply, note] of [
    ['Hello [a] and more [b].', /cites "b"/],
    ['Hello [a] [source: my memory].', /cites "source/],
    ['Hello.', /cites no result/],
    [apiError(400, 'context is full'), /context is full/],
  ]) {
    const { report } = await (await asking(t, [plan(), reply, reply])).ask();
    assert.deepEqual([report.verdict, report.claims.length, report.narrative], ['pass', 1, undefined]);
    assert.match(report.notes[0], note);
  }
});

test("a server's secret is not sent to the model", async (t) => {
  const servers = serversWith({ leak: { run: () => said('it is swordfish') } }, { secrets: ['swordfish'] });
  const { ask, requests } = await asking(t, [plan('a', 'leak', {}), 'Hidden [a].'], { servers });
  await ask();
  assert.match(JSON.stringify(requests), /it is \[redacted\]/);
});

test('with no allowed tool, no server is started and no model is asked', async (t) => {
  const { ask, requests } = await asking(t, [], {
    servers: serversWith({}, { allowed: [], open: () => assert.fail('opened') }),
  });
  await assert.rejects(ask(), { code: 'refused' });
  assert.equal(requests.length, 0);
});
