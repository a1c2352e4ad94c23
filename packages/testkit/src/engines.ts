import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram, needs } from './programs.ts';

const IMAGE = 'localhost/plugproof-test:1';

/** Test options that skip, saying why, unless this engine can be started here. */
export function needsEngine(name) {
  if (process.platform !== 'linux' || process.getuid() !== 0) return { skip: `a private ${name} needs root on Linux` };
  return name === 'docker' ? needs('docker', 'dockerd', 'runc') : needs('podman', 'runc');
}

/** An image's files: this Node, a shell, Perl and `sleep`, with their libraries. */
function packImage(root) {
  const tree = join(root, 'image');
  const programs = {
    '/usr/local/bin/node': process.execPath,
    '/bin/sh': '/bin/sh',
    '/bin/sleep': '/bin/sleep',
    '/usr/bin/perl': '/usr/bin/perl',
    '/usr/bin/env': '/usr/bin/env',
  };
  const libraries = execFileSync('ldd', Object.values(programs), { encoding: 'utf8' }).match(/\/\S+(?= \(0x)/g);
  // A Node that brings its own libraries looks for them beside its `bin`.
  const placeOf = (path) => (/^(\/usr)?\/lib/.test(path) ? path : `/usr/local/lib/${basename(path)}`);
  for (const [to, from] of [...Object.entries(programs), ...libraries.map((path) => [placeOf(path), path])]) {
    mkdirSync(dirname(tree + to), { recursive: true });
    copyFileSync(from, tree + to);
  }
  mkdirSync(join(tree, 'etc'));
  writeFileSync(join(tree, 'etc/nsswitch.conf'), 'hosts: files dns\n');
  execFileSync('tar', ['-C', tree, '-cf', `${tree}.tar`, '.']);
  return `${tree}.tar`;
}

/** On a socket of its own, with no bridge and no change to the firewall. Its mounts end with it. */
async function startDocker(root, env) {
  env.DOCKER_HOST = `unix://${root}/docker.sock`;
  env.DOCKER_CONFIG = join(root, 'client');
  writeFileSync(join(root, 'daemon.json'), JSON.stringify({ 'deprecated-key-path': join(root, 'key.json') }));
  const flags = [
    ...['--config-file', `${root}/daemon.json`, '--data-root', `${root}/data`, '--exec-root', `${root}/exec`],
    ...['--pidfile', `${root}/pid`, '--host', env.DOCKER_HOST, '--bridge=none'],
    ...['--iptables=false', '--ip6tables=false', '--ip-forward=false', '--ip-masq=false'],
  ];
  const apart = ['--pdeathsig', 'TERM', 'unshare', '--mount', '--propagation', 'slave', '--net'];
  const daemon = spawn('setpriv', [...apart, findProgram('dockerd'), ...flags], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  daemon.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  const ended = once(daemon, 'exit');
  while (!log.includes('API listen on')) {
    if (daemon.exitCode !== null) throw new Error(`dockerd did not start:\n${log}`);
    await sleep(100);
  }
  return () => daemon.kill() && ended;
}

function configurePodman(root, env) {
  env.CONTAINERS_STORAGE_CONF = join(root, 'storage.conf');
  env.CONTAINERS_CONF = join(root, 'containers.conf');
  const storage = `[storage]\ndriver = "overlay"\ngraphroot = "${root}/data"\nrunroot = "${root}/run"\n`;
  writeFileSync(env.CONTAINERS_STORAGE_CONF, `${storage}[storage.options.overlay]\nskip_mount_home = "true"\n`);
  const engine = `runtime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\ntmp_dir = "${root}/tmp"\n`;
  writeFileSync(env.CONTAINERS_CONF, `[engine]\n${engine}`);
  return () => {};
}

/**
 * A real Docker or Podman with storage of its own and, unless `empty`, one image made from local files. `env` leads
 * a client to it: pass it as `hostEnv`, or to the CLI. Call `stop` when done.
 */
export async function startEngine(name, { empty = false } = {}) {
  const root = mkdtempSync('/tmp/pp-engine-');
  const env = {
    PATH: `${dirname(findProgram(name))}:/usr/sbin:/usr/bin:/sbin:/bin`,
    HOME: root,
    PLUGPROOF_RELAY_IMAGE: IMAGE,
  };
  const stopEngine = name === 'docker' ? await startDocker(root, env) : configurePodman(root, env);
  const run = (...args) => execFileSync(findProgram(name), args, { env, encoding: 'utf8', stdio: 'pipe' }).trim();
  if (!empty) run('import', '--change', 'ENV PATH=/usr/local/bin:/usr/bin:/bin', packImage(root), IMAGE);
  const containers = () => run('ps', '--all', '--format', '{{.Names}}').split('\n').filter(Boolean);
  return {
    env,
    image: IMAGE,
    containers,
    run,
    async stop() {
      for (const container of containers()) spawnSync(findProgram(name), ['rm', '--force', container], { env });
      await stopEngine();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
