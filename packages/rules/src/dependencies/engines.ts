import { attempt } from '@plugproof/core/internal';
import minVersion from 'semver/ranges/min-version.js';
import { inManifest, some } from '../packaging/npm-package.ts';
import { defineRule } from '../rule.ts';
import { releaseName } from './deprecated.ts';

/** Only major versions are compared: whoever promises Node 18 means its last release. */
const oldestNode = (range: string | undefined): number => attempt(() => minVersion(range ?? '*')?.major) ?? 0;

export const engines = defineRule({
  id: 'dependencies/engines',
  severity: 'warning',
  summary: 'A dependency needs a newer Node than the package promises to run on',
  why: 'Users on the older Node trust "engines", and then get a warning from npm, a refusal from Yarn, or a crash. A dependency that is optional, or whose range lets npm take an older major version, is not counted.',
  fix: 'Raise "engines.node", or keep to a release of the dependency that supports the older Node.',
  needs: ['installed'],
  *check({ installed, server }) {
    const promise = installed.find(({ own }) => own)?.node;
    const promised = oldestNode(promise);
    // With a `server`, the package is not the target, but one that its manifest starts.
    if (server || promised === 0) return;
    const required = installed.filter(({ optional }) => !optional);
    const needed = required.reduce((most, { node }) => Math.max(most, oldestNode(node)), 0);
    if (needed <= promised) return;
    const names = [...new Set(required.filter(({ node }) => oldestNode(node) === needed).map(releaseName))].sort();
    yield {
      at: inManifest('engines', 'node'),
      message: `"engines" promises Node ${promise}, but ${some(names)} ${names.length > 1 ? 'need' : 'needs'} Node ${needed}`,
      fix: `Set "engines.node" to ">=${needed}", or keep to releases that support Node ${promised}.`,
    };
  },
});
