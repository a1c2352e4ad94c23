// Prints the table of docs/benchmarks.md. Arguments name the groups to run: small, large, gate, install, hooks, launch.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { CLI, ROOT } from '../scripts/shell.mjs';
import { measureHooks } from './hooks.mjs';
import { writeMarketplace } from './marketplace.mjs';
import { compare, once } from './measure.mjs';

const PEERS = join(ROOT, '.tools/bench/node_modules');
const node = (name, expect, ...args) => ({ name, expect, argv: ['node', ...args] });
const subject = (file) => join(ROOT, 'bench/subjects', file);

function row(work, ours, baseline) {
  const cells = [
    work,
    Number.parseInt(process.versions.node, 10),
    `${ours.ms.toFixed(0)} ms`,
    `${ours.mb.toFixed(0)} MB`,
    `${baseline.name}: ${baseline.ms.toFixed(0)} ms`,
    `${(ours.ms / baseline.ms).toFixed(2)}×`,
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

const GROUPS = {
  small() {
    const claude = join(PEERS, `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`);
    const [ours, bare, peer] = compare(
      [
        node('check', /^PASS/m, CLI, 'check', 'examples/notes'),
        node('`node -e 0`', undefined, '-e', '0'),
        { name: '`claude plugin validate`', expect: /passed/, argv: [claude, 'plugin', 'validate', 'examples/notes'] },
      ],
      101,
    );
    row('`check examples/notes`', ours, bare);
    row('`check examples/notes`', ours, peer);
  },

  large() {
    const [one, ten] = [180, 1800].map((plugins) => {
      const folder = mkdtempSync('/tmp/marketplace-');
      writeMarketplace(folder, plugins);
      return folder;
    });
    const pair = (folder) => [
      // A real repository may hold real errors, and exit 1 for them.
      { ...node('`check` of 180', /^(PASS|FAIL)/m, CLI, 'check', '.'), cwd: folder, exits: [0, 1] },
      node('read and hash', /files/, subject('hash-files.cjs'), folder),
    ];
    const [ours, hashing, larger] = compare([...pair(one), pair(ten)[0]], 15);
    row('`check`, 180 plugins', ours, hashing);
    row('`check`, 1,800 plugins', larger, ours);
    if (process.env.BENCH_REPOSITORY)
      row('`check`, `BENCH_REPOSITORY`', ...compare(pair(process.env.BENCH_REPOSITORY), 15));
  },

  gate() {
    const cwd = join(PEERS, '@modelcontextprotocol/server-memory');
    const server = join(cwd, 'dist/index.js');
    const inspector = join(PEERS, '@modelcontextprotocol/inspector-cli/build/index.js');
    const [ours, handshake, peer] = compare(
      [
        {
          ...node('gate', /verified[\s\S]*observed no network use[\s\S]*^PASS/m, CLI, 'gate', '--', 'node', server),
          cwd,
        },
        node('spawn, handshake, list', /9 tools/, subject('handshake.cjs'), server),
        {
          ...node("the Inspector's CLI", /read_graph/, inspector, 'node', server, '--method', 'tools/list'),
          cwd: join(inspector, '..'),
        },
      ],
      41,
    );
    row('`gate` of server-memory, confined and observed', ours, handshake);
    row('`gate` of server-memory, confined and observed', ours, peer);
  },

  async install() {
    const name = '@modelcontextprotocol/server-memory';
    const recording = join(ROOT, `.tools/bench/recording-${process.version}/cache`);
    const registry = spawn('node', [join(ROOT, 'bench/replay.mjs'), recording], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const { value: address } = await registry.stdout.iterator({ destroyOnReturn: false }).next();
    if (!address) throw new Error('The registry did not start.');
    /** Gives a contender a home of its own, less `emptied` at each run, and an empty project. */
    const atHome = (contender, ...emptied) => {
      const HOME = mkdtempSync('/tmp/home-');
      const cwd = join(HOME, 'project');
      const before = () => {
        for (const path of [...emptied, 'project']) rmSync(join(HOME, path), { recursive: true, force: true });
        mkdirSync(cwd);
      };
      return { ...contender, cwd, before, env: { ...process.env, HOME, npm_config_registry: String(address).trim() } };
    };
    const gate = node('gate', /verified[\s\S]*^PASS.*1 of 1 server probed/m, CLI, 'gate', `npm:${name}`);
    const script = `npm install --prefix . --ignore-scripts --no-audit --no-fund --no-update-notifier ${name}
      node "$0" node_modules/${name}/dist/index.js`;
    const npm = {
      name: '`npm install`, handshake',
      expect: /9 tools/,
      argv: ['sh', '-ec', script, subject('handshake.cjs')],
    };
    const warm = atHome(gate);
    try {
      once(warm);
      const [ours, cached, empty, first, uncached] = compare(
        [warm, atHome(npm), atHome(gate, '.cache'), atHome(gate, '.cache', '.npm'), atHome(npm, '.npm')],
        5,
      );
      row('`gate npm:` of server-memory, warm store', ours, cached);
      row('the same, empty store', empty, cached);
      row("the same, empty store, and npm's cache empty for both", first, uncached);
    } finally {
      registry.kill();
    }
  },

  hooks: () => row(...measureHooks()),

  launch() {
    const cwd = mkdtempSync('/tmp/launch-');
    const [ours, observed, peer] = compare(
      [
        { ...node('launch', /verified true, exit 0/, subject('launch-ours.mjs')), cwd },
        { ...node('launch', /verified true, exit 0/, subject('launch-ours.mjs'), 'observed'), cwd },
        { ...node('`@anthropic-ai/sandbox-runtime`', /exit 0/, subject('launch-peer.mjs')), cwd },
      ],
      41,
    );
    row('`sandbox-launch`: import, verified launch, exit', ours, peer);
    row('the same under strace, as by default', observed, peer);
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
if (!chosen.every((name) => Object.hasOwn(GROUPS, name))) {
  console.error(`The groups are ${Object.keys(GROUPS).join(', ')}.`);
  process.exit(2);
}
console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}\n`,
);
console.log('| Work | Node | Time | Peak memory | Baseline | Ratio |\n|---|---|---|---|---|---|');
for (const name of chosen) await GROUPS[name]();
