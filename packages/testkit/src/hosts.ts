import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { folder, REPOSITORY } from './folders.ts';
import { findProgram, needs } from './programs.ts';

export const needsHosts = needs('bwrap', 'codex', 'claude');

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache', '/etc/passwd'];

/**
 * The real Codex and Claude Code, confined: no network, a clean environment, a scratch home and project, and of this
 * machine only the system, the programs themselves and `folders`, all read-only.
 */
export function realHosts(...folders) {
  const scratch = folder();
  const [home, project] = [join(scratch, 'home'), join(scratch, 'project')];
  for (const path of [join(home, '.codex'), project]) mkdirSync(path, { recursive: true });
  const node = dirname(realpathSync(process.execPath));

  function start(name, args, env = {}) {
    const program = realpathSync(findProgram(name));
    const visible = [
      ...SYSTEM,
      node,
      join(node, '../lib'),
      join(REPOSITORY, '.tools/npm'),
      dirname(program),
      ...folders,
    ];
    return spawn(
      findProgram('bwrap'),
      [
        ...['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
        ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
        ...visible.filter((path) => existsSync(path)).flatMap((path) => ['--ro-bind', path, path]),
        ...['--bind', scratch, scratch, '--chdir', project, program, ...args],
      ],
      { env: { HOME: home, PATH: `${node}:/usr/bin:/bin`, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', ...env } },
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

  /** One session of Codex's app server. `work` gets `request(method, params)`, which gives `{ result }` or `{ error }`. */
  async function codexSession(work) {
    const child = start('codex', ['app-server']);
    const waiting = new Map();
    const closed = new Promise((resolve) => child.on('close', resolve));
    let stderr = '';
    child.stderr.on('data', (text) => (stderr += text));
    createInterface({ input: child.stdout }).on('line', (line) => {
      const message = JSON.parse(line);
      if (!message.method) waiting.get(message.id)?.(message);
    });
    const request = (method, params) =>
      new Promise((resolve, reject) => {
        const id = waiting.size;
        waiting.set(id, resolve);
        closed.then(() => reject(new Error(`codex ended during ${method}: ${stderr.slice(-2000)}`)));
        child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
      });
    try {
      await request('initialize', {
        clientInfo: { name: 'test', version: '0' },
        capabilities: { experimentalApi: true },
      });
      child.stdin.write('{"method":"initialized"}\n');
      return await work(request);
    } finally {
      child.kill('SIGKILL');
      await closed;
    }
  }

  return {
    home,
    project,
    start,
    codexSession,
    codex: (args, env) => run('codex', args, env),
    claude: (args, env) => run('claude', args, env),
  };
}
