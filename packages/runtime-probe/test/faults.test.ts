import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { folder } from '@plugproof/testkit';
import { protocolRules } from '../../rules/src/protocol/index.ts';
import { occursIn } from '../../rules/test/examples/kinds/wire.ts';
import { protocol as examples } from '../../rules/test/examples/protocol.ts';
import { CHECKS } from '../src/catalog.ts';
import { probe } from '../src/index.ts';
import { ON_STDIO, OVER_HTTP } from './faults.ts';
import { failedChecks, row, serve, stdio, tripped } from './servers.ts';

const checkOf = (fault) => fault.split(':')[0];

function assertOnly(observation, fault, severity) {
  assert.deepEqual(tripped(observation), [`${severity} ${checkOf(fault)}`], JSON.stringify(observation.violations));
  assert.deepEqual(failedChecks(observation), [checkOf(fault)]);
  assert.equal(observation.failure, undefined);
}

/** Text that is not JSON stays text. */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

async function probeStdio(_t, args) {
  const endpoint = stdio('faulty.mjs', args);
  const conversation = [];
  const observation = await probe(endpoint, {
    calls: 'read-only',
    timeoutMs: args.includes('early-discover:deaf') ? 12_000 : undefined,
    onTranscript: (direction, line) =>
      conversation.push({ from: direction === 'sent' ? 'client' : 'server', body: parsed(line) }),
  });
  assert.equal(endpoint.closed, endpoint.started);
  return { observation, conversation };
}

async function probeHttp(t, args) {
  const trace = join(folder(), 'trace');
  const url = await serve(t, 'faulty-http.mjs', [...args, `--trace=${trace}`]);
  const headers = args.includes('--oauth') ? { Authorization: 'Bearer good-token' } : undefined;
  const observation = await probe({ url, headers }, { calls: 'read-only' });
  const events = readFileSync(trace, 'utf8').trim().split('\n').map(parsed);
  return { observation, conversation: events.map((event) => ({ ...event, body: parsed(event.body) })) };
}

const soundRuns = new Map();

/** The rule's example must quote this run, and a run of the same server without the fault. */
async function assertExample(t, run, fault, args, faulty) {
  const { fault: quoted, failing, passing } = examples[checkOf(fault)];
  if (quoted !== fault) return;
  const key = `${run.name} ${args}`;
  if (!soundRuns.has(key)) soundRuns.set(key, run(t, args));
  const sound = await soundRuns.get(key);
  const rule = protocolRules.find(({ id }) => id === `protocol/${checkOf(fault)}`);
  const hits = ({ observation }) => rule.check({ probe: observation, server: {} }).length;
  assert.deepEqual([hits(faulty), hits(sound)], [1, 0]);
  assert.ok(occursIn(faulty.conversation, failing.messages), 'the failing example was not said');
  assert.ok(occursIn(sound.conversation, passing.messages), 'the passing example was not said');
  const bothFit = occursIn(sound.conversation, failing.messages) && occursIn(faulty.conversation, passing.messages);
  assert.ok(!bothFit, 'the examples do not show the fault');
}

describe('a fault trips its own check and no other', { concurrency: 8 }, () => {
  for (const [faults, run, suffix] of [
    [ON_STDIO, probeStdio, ''],
    [OVER_HTTP, probeHttp, ' over HTTP'],
  ]) {
    for (const [fault, severity, ...args] of faults) {
      const skip = fault === 'bind-address' && process.platform !== 'linux' && 'only Linux shows its socket table';
      test(`${fault}${suffix}`, { skip }, async (t) => {
        const faulty = await run(t, [fault, ...args]);
        // To a server that ignores every unknown method, server/discover is just one more.
        if (fault === 'unknown-method:silent') assert.deepEqual(tripped(faulty.observation), ['error unknown-method']);
        else assertOnly(faulty.observation, fault, severity);
        await assertExample(t, run, fault, args, faulty);
      });
    }
  }
});

test('every example that quotes a fault is run here', () => {
  const faults = [...ON_STDIO, ...OVER_HTTP].map(([fault]) => fault);
  for (const [check, { fault }] of Object.entries(examples))
    if (fault) assert.ok(faults.includes(fault) && checkOf(fault) === check, check);
});

test('every check has a faulty server and a rule', () => {
  const checks = Object.keys(CHECKS).sort();
  assert.deepEqual([...new Set([...ON_STDIO, ...OVER_HTTP].map(([fault]) => checkOf(fault)))].sort(), checks);
  assert.deepEqual(protocolRules.map(({ id }) => id.replace('protocol/', '')).sort(), checks);
});

test('a rule reports the violations of its own check, at the server', async () => {
  const observation = await probe(stdio('faulty.mjs', ['stdout-pollution', 'tool-name:duplicate']));
  const facts = { probe: observation, server: { at: { file: '.mcp.json' } } };
  const hits = protocolRules.flatMap((rule) =>
    [...rule.check(facts)].map((hit) => [rule.id, hit.severity, hit.at.file]),
  );
  assert.deepEqual(hits, [
    ['protocol/stdout-pollution', 'error', '.mcp.json'],
    ['protocol/tool-name', 'error', '.mcp.json'],
  ]);
  assert.match(row(observation, 'stdout-pollution').reason, /Server started/);
});

test('a method that did not pass has a code that says why', async () => {
  const [offline, invalid, crashed] = await Promise.all(
    ['offline:listing', 'input-schema', 'crash:listing'].map((fault) => probe(stdio('faulty.mjs', [fault]))),
  );
  assert.equal(row(offline, 'tools/list').code, 'error-reply');
  assert.equal(row(offline, 'tools/call').code, 'not-called');
  assert.equal(row(invalid, 'tools/list').code, 'invalid-entry');
  assert.equal(row(crashed, 'tools/list').code, 'cut-short');
});
