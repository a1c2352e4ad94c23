// Prints the table of docs/benchmarks.md. Arguments name the groups to run: small, large, gate, install, hooks, launch,
// serve.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { CLI, ROOT } from '../scripts/shell.mjs';
import { measureHooks } from './hooks.mjs';
import { writeMarketplace } from './marketplace.mjs';
import { compare, once } from './measure.mjs';
import { startRegistry } from './registry.mjs';
import { measureServe } from './serve.mjs';

const PEERS = join(ROOT, '.tools/bench/node_modules');
const node = (name, expect, ...args) => ({ name, expect, argv: ['node', ...args] });
const subject = (file) => join(ROOT, 'bench/subjects', file);

const print = (work, ...cells) =>
  console.log(`| ${[work, Number.parseInt(process.versions.node, 10), ...cells].join(' | ')} |`);
const inMs = (ms) => `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;
const inMb = (mb) => `${mb.toFixed(0)} MB`;
const ratio = (ours, baseline) => `${(ours / baseline).toFixed(2)}×`;

const row = (work, ours, baseline) =>
  print(work, inMs(ours.ms), inMb(ours.mb), `${baseline.name}: ${inMs(baseline.ms)}`, ratio(ours.ms, baseline.ms));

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
        node('spawn, handshake, list', /9 tools/, subject('handshake.cjs'), 'node', server),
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
    const registry = await startRegistry();
    /** Gives a contender a home of its own, less `emptied` at each run, and an empty project. */
    const atHome = (contender, ...emptied) => {
      const HOME = mkdtempSync('/tmp/home-');
      const cwd = join(HOME, 'project');
      const before = () => {
        for (const path of [...emptied, 'project']) rmSync(join(HOME, path), { recursive: true, force: true });
        mkdirSync(cwd);
      };
      return { ...contender, cwd, before, env: { ...process.env, HOME, npm_config_registry: registry.address } };
    };
    const gate = node('gate', /verified[\s\S]*^PASS.*1 of 1 server probed/m, CLI, 'gate', `npm:${name}`);
    const script = `npm install --prefix . --ignore-scripts --no-audit --no-fund --no-update-notifier ${name}
      node "$0" node node_modules/${name}/dist/index.js`;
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
      registry.stop();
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

  async serve() {
    const { ours, bare, npx, call, early, late } = await measureServe(PEERS);
    row('`serve` of server-memory: handshake, list', ours, bare);
    row('`serve` of server-memory: handshake, list', ours, npx);
    const added = `${inMs(call.served)}, of which ${inMs(call.served - call.direct)} added`;
    print(
      'one call through `serve`, logged',
      added,
      '',
      `direct: ${inMs(call.direct)}`,
      ratio(call.served, call.direct),
    );
    print('`serve` after 100,000 calls', '', inMb(late), `after 10,000: ${inMb(early)}`, ratio(late, early));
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
