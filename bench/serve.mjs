// server-memory behind `serve`, against the same server run bare and by npx.
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, ROOT } from '../scripts/shell.mjs';
import { connect } from './client.mjs';
import { compare, median, once } from './measure.mjs';
import { startRegistry } from './registry.mjs';

const NAME = '@modelcontextprotocol/server-memory';
const SERVE = ['node', CLI, 'serve', 'memory'];
const [TIMED_CALLS, ALL_CALLS] = [10_000, 100_000];
/** serve logs a call after it has replied. In a row of calls that delays its own next one, and not the other server's. */
const CALLS_IN_A_ROW = 100;

export async function measureServe(peers) {
  const bare = ['node', join(peers, NAME, 'dist/index.js')];
  const registry = await startRegistry();
  try {
    const settings = { npm_config_registry: registry.address, npm_config_update_notifier: 'false' };
    const place = {
      cwd: mkdtempSync('/tmp/project-'),
      env: { ...process.env, ...settings, HOME: mkdtempSync('/tmp/home-') },
    };
    const file = 'MEMORY_FILE_PATH=/home/sandbox/memory.jsonl';
    const argv = ['node', CLI, 'approve', `npm:${NAME}`, '--name', 'memory', '--env', file];
    once({ ...place, name: 'approve', expect: /^APPROVED/m, argv });
    return { ...measureStart(bare, place), ...(await measureCalls(bare, place)) };
  } finally {
    registry.stop();
  }
}

function measureStart(command, place) {
  const listing = (name, argv) => ({
    ...place,
    name,
    expect: /9 tools/,
    argv: ['node', join(ROOT, 'bench/subjects/handshake.cjs'), ...argv],
  });
  const [ours, bare, npx] = compare(
    [
      listing('serve', SERVE),
      listing('spawn, handshake, list', command),
      listing('warm `npx -y`', ['npx', '-y', NAME]),
    ],
    41,
  );
  return { ours, bare, npx };
}

async function measureCalls(command, place) {
  const servers = { served: await connect(SERVE, place), direct: await connect(command, place) };
  const times = { served: [], direct: [] };
  for (let calls = 0; calls < TIMED_CALLS; calls += CALLS_IN_A_ROW) {
    for (const [name, server] of Object.entries(servers)) {
      for (let call = 0; call < CALLS_IN_A_ROW; call++) times[name].push(await server.timeCall('read_graph'));
    }
  }
  await servers.direct.close();
  const early = peakMb(servers.served);
  for (let calls = TIMED_CALLS; calls < ALL_CALLS; calls++) await servers.served.timeCall('read_graph');
  const late = peakMb(servers.served);
  await servers.served.close();
  const logged = loggedCalls(place.env.HOME);
  if (logged !== ALL_CALLS) throw new Error(`The audit log has ${logged} of ${ALL_CALLS} calls.`);
  return { call: { served: median(times.served), direct: median(times.direct) }, early, late };
}

const peakMb = ({ pid }) => (/^VmHWM:\s*(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] * 1024) / 1e6;

function loggedCalls(home) {
  const servers = join(home, '.local/state/plugproof/servers');
  const [folder] = readdirSync(servers);
  return readFileSync(join(servers, folder, 'audit.jsonl'), 'utf8').split('"read_graph"').length - 1;
}
