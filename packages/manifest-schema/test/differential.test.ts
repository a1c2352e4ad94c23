import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, writeFiles } from '@plugproof/testkit';
import { needsHosts, realHosts } from '@plugproof/testkit/hosts';
import { MARKETPLACES, marketplaceFiles } from './differential/marketplaces.ts';
import { claudeSession, marksIn, observeClaude, observeCodex } from './differential/observe.ts';
import { PLUGINS } from './differential/plugins.ts';
import { disagreements, marketplaceOf, marketplaceVerdict, prediction, targetsFor } from './differential/predict.ts';
import { PROJECTS } from './differential/projects.ts';

const FILE = '.claude-plugin/marketplace.json';

/** Each gives `work` the means to `add` a marketplace and to `install` from it, which say whether the host did so. */
const MARKETS = {
  codex: (hosts, work) =>
    hosts.codexSession((request) =>
      work({
        add: async (source) => !(await request('marketplace/add', { source })).error,
        install: async (pluginName, _, root) =>
          !(await request('plugin/install', { marketplacePath: join(root, FILE), pluginName })).error,
      }),
    ),
  'claude-code': (hosts, work) =>
    work({
      add: async (source) => (await hosts.claude(['plugin', 'marketplace', 'add', source])).code === 0,
      install: async (plugin, market) => (await hosts.claude(['plugin', 'install', `${plugin}@${market}`])).code === 0,
    }),
};

for (const [host, observe] of Object.entries({ codex: observeCodex, 'claude-code': observeClaude })) {
  test(`${host} loads from each plugin what we say it does`, needsHosts, async () => {
    const root = marketplaceOf(PLUGINS);
    const names = Object.keys(PLUGINS);
    const [real, targets] = await Promise.all([observe(realHosts(root), root, names), targetsFor(root, host)]);
    assert.ok(real.size >= 60);
    assert.deepEqual(
      disagreements(real, (name) => prediction(targets.get(`p/${name}`), host)),
      [],
    );
  });

  test(`${host} takes from each marketplace what we say it does`, needsHosts, async () => {
    const root = folder(marketplaceFiles(MARKETPLACES, FILE));
    const real = new Map();
    await MARKETS[host](realHosts(root), async ({ add, install }) => {
      for (const [name, { plugins: [, second] = [] }] of Object.entries(MARKETPLACES)) {
        if (!(await add(join(root, name)))) real.set(name, 'reject');
        else real.set(name, !second || (await install(second.name ?? 'b', name, join(root, name))) ? 'whole' : 'skip');
      }
    });
    const targets = await targetsFor(root, host);
    assert.deepEqual(
      disagreements(real, (name) => marketplaceVerdict(targets.get(name))),
      [],
    );
  });
}

test('claude-code loads from each project what we say it does', needsHosts, async () => {
  const [real, predicted] = [new Map(), new Map()];
  for (const [name, files] of Object.entries(PROJECTS)) {
    const hosts = realHosts();
    const marks = marksIn(hosts.home);
    writeFiles(hosts.project, files);
    const { agents } = await claudeSession(hosts);
    const own = agents.map((agent) => agent.name).filter((agent) => agent.startsWith('own-'));
    real.set(name, [...own, ...marks('NAME', 'hook').map(() => 'hook')].sort());
    const { components, hooks } = (await targetsFor(hosts.project, 'claude-code')).get('');
    predicted.set(name, [...components.map((part) => part.name), ...hooks.map(() => 'hook')].sort());
  }
  assert.deepEqual(
    disagreements(real, (name) => predicted.get(name)),
    [],
  );
});
