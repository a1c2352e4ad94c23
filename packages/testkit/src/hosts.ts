import { spawn } from 'node:child_process';
import { chownSync, existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { folder } from './folders.ts';
import { findProgram, needs } from './programs.ts';
import { NOBODY } from './users.ts';

export const needsHosts = needs('bwrap', 'codex', 'claude');
export const needsHost = (program) => needs('bwrap', program);

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache', '/etc/passwd'];

const BY_LINE = {
  frame: (text) => `${text}\n`,
  split: (input, onMessage) => createInterface({ input }).on('line', onMessage),
};

const BY_LENGTH = {
  frame: (text) => `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`,
  split(input, onMessage) {
    let pending = Buffer.alloc(0);
    input.on('data', (bytes) => {
      pending = Buffer.concat([pending, bytes]);
      for (;;) {
        const header = /^Content-Length: (\d+)\r\n\r\n/.exec(pending.toString('latin1', 0, 64));
        const end = header ? header[0].length + Number(header[1]) : Infinity;
        if (pending.length < end) return;
        onMessage(pending.toString('utf8', header[0].length, end));
        pending = pending.subarray(end);
      }
    });
  },
};

/**
 * The real hosts, confined: no network, a clean environment, a scratch home and project, and of this machine only the
 * system, the programs themselves and `folders`, all read-only.
 */
export const realHosts = (...folders) => hostsOf({}, folders);

/**
 * The same, for hosts that start a sandbox of their own. bubblewrap covers parts of root's /proc, and the kernel then
 * refuses a new one inside. So root runs them as nobody, and `user` holds the options of `spawn` for that.
 */
export const nestingHosts = (...folders) => hostsOf(process.getuid() === 0 ? NOBODY : {}, folders);

/** A program that npm installed needs the packages beside it. */
export const installOf = (name) => realpathSync(findProgram(name)).replace(/(?<=\/node_modules)\/.*/, '');

function hostsOf(user, folders) {
  const scratch = folder();
  const [home, project] = [join(scratch, 'home'), join(scratch, 'project')];
  for (const path of [home, join(home, '.codex'), project]) {
    mkdirSync(path);
    if (user.uid) chownSync(path, user.uid, user.gid);
  }
  const node = dirname(realpathSync(process.execPath));

  function start(name, args, env = {}) {
    const program = realpathSync(findProgram(name));
    const visible = [...SYSTEM, node, join(node, '../lib'), installOf(name), dirname(program), ...folders];
    return spawn(
      findProgram('bwrap'),
      [
        ...['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
        ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
        ...visible.filter((path) => existsSync(path)).flatMap((path) => ['--ro-bind', path, path]),
        ...['--bind', scratch, scratch, '--chdir', project, program, ...args],
      ],
      {
        ...user,
        env: { HOME: home, PATH: `${node}:/usr/bin:/bin`, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', ...env },
      },
    );
  }

  const run = (name, args, env) =>
    new Promise((resolve, reject) => {
      const child = start(name, args, env);
      const output = { stdout: '', stderr: '' };
      for (const stream of ['stdout', 'stderr'])
        child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
      child.stdin.end();
      child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
    });

  /** A host's JSON-RPC server, for as long as `work` takes. Its `request(method, params)` gives `{ result }` or `{ error }`. */
  async function session(name, args, { frame, split }, work, env) {
    const child = start(name, args, env);
    const waiting = new Map();
    const closed = new Promise((resolve) => child.on('close', resolve));
    let stderr = '';
    child.stderr.on('data', (text) => (stderr += text));
    split(child.stdout, (text) => {
      const message = JSON.parse(text);
      if (!message.method) waiting.get(message.id)?.(message);
    });
    const send = (message) => child.stdin.write(frame(JSON.stringify({ jsonrpc: '2.0', ...message })));
    const request = (method, params) =>
      new Promise((resolve, reject) => {
        const id = waiting.size;
        waiting.set(id, resolve);
        closed.then(() => reject(new Error(`${name} ended during ${method}: ${stderr.slice(-2000)}`)));
        send({ id, method, params });
      });
    try {
      return await work(request, send);
    } finally {
      child.kill('SIGKILL');
      await closed;
    }
  }

  const codexSession = (work) =>
    session('codex', ['app-server'], BY_LINE, async (request, send) => {
      await request('initialize', {
        clientInfo: { name: 'test', version: '0' },
        capabilities: { experimentalApi: true },
      });
      send({ method: 'initialized' });
      return work(request);
    });

  const copilotSession = (work) =>
    session('copilot', ['--headless', '--stdio', '--no-auto-update'], BY_LENGTH, work, {
      COPILOT_OFFLINE: 'true',
      // It starts a session only when it has a model. Nothing listens here, and no answer is needed.
      COPILOT_PROVIDER_BASE_URL: 'http://127.0.0.1:8999/v1',
      COPILOT_MODEL: 'none',
    });

  return {
    home,
    project,
    user,
    start,
    run,
    codexSession,
    copilotSession,
    codex: (args, env) => run('codex', args, env),
    claude: (args, env) => run('claude', args, env),
  };
}
