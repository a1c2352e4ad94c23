import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder } from '@plugproof/testkit';
import { needsHosts, realHosts } from '@plugproof/testkit/hosts';
import { MARKETPLACES } from './differential/marketplaces.ts';
import { observeClaude, observeCodex } from './differential/observe.ts';
import { PLUGINS } from './differential/plugins.ts';
import { marketplaceOf, prediction, targetsFor } from './differential/predict.ts';

const HOSTS = {
  codex: { observe: observeCodex, program: 'codex', install: 'add' },
  'claude-code': { observe: observeClaude, program: 'claude', install: 'install' },
};

for (const [host, { observe, program, install }] of Object.entries(HOSTS)) {
  test(`${host} loads from each plugin what we say it does`, needsHosts, async () => {
    const root = marketplaceOf(PLUGINS);
    const names = Object.keys(PLUGINS);
    const [real, targets] = await Promise.all([observe(realHosts(root), root, names), targetsFor(root, host)]);
    const table = (partsOf) => Object.fromEntries(names.map((name) => [name, String(partsOf(name))]));
    assert.ok(names.length >= 60);
    assert.deepEqual(
      table((name) => prediction(targets.get(`p/${name}`), host)),
      table((name) => real.get(name)),
    );
  });

  test(`${host} takes from each marketplace what we say it does`, needsHosts, async () => {
    const [real, predicted] = [{}, {}];
    for (const [name, content] of Object.entries(MARKETPLACES)) {
      const root = folder({
        '.claude-plugin/marketplace.json': (typeof content === 'string' ? content : JSON.stringify(content)).replace(
          'NAME',
          'm',
        ),
        'a/.claude-plugin/plugin.json': { name: 'a' },
        'b/.claude-plugin/plugin.json': { name: 'b' },
      });
      const succeeds = (
        (run) =>
        async (...args) =>
          (await run(['plugin', ...args])).code === 0
      )(realHosts(root)[program]);
      const second = content.plugins?.[1];
      if (!(await succeeds('marketplace', 'add', root))) real[name] = 'reject';
      else real[name] = !second || (await succeeds(install, `${second.name ?? 'b'}@m`)) ? 'whole' : 'skip';
      const effects = (await targetsFor(root, host)).get('').problems.map(({ effect }) => effect);
      predicted[name] = ['reject', 'skip'].find((effect) => effects.includes(effect)) ?? 'whole';
    }
    assert.deepEqual(predicted, real);
  });
}
