import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder } from '@plugproof/testkit';
import { needsHost, realHosts } from '@plugproof/testkit/hosts';
import { COPILOT_PLUGINS } from './differential/copilot-plugins.ts';
import { COPILOT_MARKETPLACES, marketplaceFiles } from './differential/marketplaces.ts';
import { observeCopilot } from './differential/observe-copilot.ts';
import { disagreements, marketplaceOf, marketplaceVerdict, prediction, targetsFor } from './differential/predict.ts';

const FILE = '.github/plugin/marketplace.json';

// One start of the host serves both parts, since it first unpacks itself.
test('copilot-cli', needsHost('copilot'), (t) => {
  const plugins = marketplaceOf(COPILOT_PLUGINS, [FILE]);
  const marketplaces = folder(marketplaceFiles(COPILOT_MARKETPLACES, FILE));
  const hosts = realHosts(marketplaces);
  return hosts.copilotSession(async (request) => {
    await t.test('loads from each plugin what we say it does', async () => {
      const names = Object.keys(COPILOT_PLUGINS);
      const real = await observeCopilot(hosts, request, plugins, names);
      const targets = await targetsFor(plugins, 'copilot-cli');
      // It installs whatever a marketplace lists, and loads nothing from a plugin that it rejects.
      const predict = (name) => prediction(targets.get(`p/${name}`), 'copilot-cli') || [];
      assert.deepEqual(disagreements(real, predict), []);
    });

    await t.test('takes from each marketplace what we say it does', async () => {
      const targets = await targetsFor(marketplaces, 'copilot-cli');
      const [real, predicted] = [{}, {}];
      for (const [name, { plugins: [, second] = [] }] of Object.entries(COPILOT_MARKETPLACES)) {
        const { result } = await request('plugins.marketplaces.add', { source: join(marketplaces, name) });
        const isLocal = result && typeof second?.source === 'string';
        const refusal =
          isLocal && (await request('plugins.install', { source: `${second.name}@${result.name}` })).error;
        real[name] = !result ? 'reject' : refusal ? 'skip' : 'whole';
        predicted[name] = marketplaceVerdict(targets.get(name));
      }
      assert.deepEqual(predicted, real);
    });
  });
});
