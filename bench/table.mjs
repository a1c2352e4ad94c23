// Prints the table of docs/benchmarks.md. Arguments name the groups to run: small, large, gate, launch.
import { mkdtempSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { CLI, ROOT } from '../scripts/shell.mjs';
import { writeMarketplace } from './marketplace.mjs';
import { compare } from './measure.mjs';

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
for (const name of chosen) GROUPS[name]();
