// Installs the peers, then measures inside one sandbox with no network and a scratch home, since the peers and the
// server are third-party code. Baselines and plugproof run in the same one, as the same ordinary user.
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT, run } from '../scripts/shell.mjs';

const PEERS = [
  '@anthropic-ai/claude-code@2.1.358',
  '@anthropic-ai/sandbox-runtime@0.0.78',
  '@modelcontextprotocol/inspector-cli@1.0.5',
  '@modelcontextprotocol/server-memory@2026.8.31',
];

const prefix = join(ROOT, '.tools/bench');
const groups = process.argv.slice(2);
function install(folder, ...args) {
  mkdirSync(folder, { recursive: true });
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error', '--save-exact'];
  run('npm', ['install', '--prefix', folder, ...flags, ...args]);
}
if (groups.join() !== 'install') install(prefix, ...PEERS);

// The groups `install` and `serve` replay what npm fetches here. Which versions those are depends on Node's.
const recording = join(prefix, `recording-${process.version}`);
const replays = groups.length === 0 || groups.includes('install') || groups.includes('serve');
if (replays && !existsSync(join(recording, 'package-lock.json')))
  install(recording, '--cache', join(recording, 'cache'), '@modelcontextprotocol/server-memory');

const node = dirname(dirname(realpathSync(process.execPath)));
const same = (flag, ...paths) => paths.flatMap((path) => [flag, path, path]);
const sandbox = [
  ...['bwrap', '--unshare-user', '--unshare-net', '--die-with-parent', '--clearenv'],
  ...same('--ro-bind-try', '/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc', '/sys'),
  // A sandbox inside this one can mount its own /proc only if the outer one is whole.
  ...['--bind', '/proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--tmpfs', '/home/bench'],
  ...same(
    '--ro-bind',
    node,
    ROOT,
    realpathSync(prefix),
    ...(process.env.BENCH_REPOSITORY ? [process.env.BENCH_REPOSITORY] : []),
  ),
  ...['--setenv', 'PATH', `${node}/bin:/usr/bin:/bin`, '--setenv', 'HOME', '/home/bench', '--chdir', ROOT],
  ...['--setenv', 'BENCH_REPOSITORY', process.env.BENCH_REPOSITORY ?? ''],
  ...['--setenv', 'BENCH_ROUNDS', process.env.BENCH_ROUNDS ?? ''],
];
const unprivileged = process.getuid() === 0 ? ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'] : [];
const [command, ...args] = [...unprivileged, ...sandbox, 'node', 'bench/table.mjs', ...groups];
run(command, args, { stdio: 'inherit' });
