import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { REPOSITORY } from '@plugproof/testkit';

const start = (file, args, env, stderr = 'ignore') =>
  spawn(process.execPath, file ? [join(REPOSITORY, 'packages/testkit/servers', file), ...args] : args, {
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', stderr],
  });

/** An endpoint that starts a fixture server afresh for each connection, and keeps a record of them. */
export function stdio(file, args = [], env = {}) {
  const endpoint = {
    started: 0,
    closed: 0,
    phases: [],
    connect() {
      const child = start(file, args, env, 'pipe');
      child.stderr.resume();
      const exited = once(child, 'exit').then(([code, signal]) => ({ code, signal }));
      endpoint.started++;
      return {
        stdin: child.stdin,
        stdout: child.stdout,
        exited,
        stderrBytes: () => child.stderr.bytesRead,
        phase: (name) => void endpoint.phases.push(name),
        async close() {
          endpoint.closed++;
          child.kill('SIGKILL');
          await exited;
        },
      };
    },
  };
  return endpoint;
}

export function child(t, file, args = []) {
  const started = start(file, args);
  t.after(() => started.kill());
  return started;
}

/** The URL of a fixture HTTP server that lasts as long as the test. */
export async function serve(t, file, args = []) {
  const [line] = await once(child(t, file, args).stdout, 'data');
  return String(line).trim();
}

/** The origin of a loopback server in this process. */
export async function listen(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

export const tripped = ({ violations }) => violations.map(({ check, severity }) => `${severity} ${check}`);
export const failedChecks = ({ scorecard }) => [
  ...new Set(scorecard.filter((row) => row.kind === 'check' && row.status === 'fail').map((row) => row.id)),
];
export const row = ({ scorecard }, id) => scorecard.find((candidate) => candidate.id === id);
