// Real servers are run once. Their outcomes are then concluded, signed and verified under many settings.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AREAS, areaOf, sha256 } from '@plugproof/core';
import * as engine from '@plugproof/engine/internal';
import {
  generateKeys,
  signerOf,
  signStatement,
  statementOf,
  verifierOf,
  verifyEvidence,
} from '@plugproof/evidence-signing';
import { waiverSet } from '@plugproof/policy/internal';
import { folder } from '@plugproof/testkit';
import { needsLinux, serverFiles } from '@plugproof/testkit/packages';
import fc from 'fast-check';
import { withContext } from '../../api/src/context.ts';
import { resolveSettings } from '../../api/src/settings/settings.ts';

const npm = (before, manifest) => ({
  'package.json': { name: 'demo-mcp', version: '1.0.0', keywords: ['mcp'], bin: 'server.mjs', ...manifest },
  ...serverFiles({ before }),
});
const plugin = (entry, files = serverFiles()) => ({
  '.claude-plugin/plugin.json': { name: 'demo', version: '1.0.0' },
  '.mcp.json': { mcpServers: { demo: entry } },
  ...files,
});
const own = (...args) => ({ command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs', ...args] });
const withHook = (command) => ({
  '.claude-plugin/plugin.json': { name: 'demo' },
  'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command }] }] } },
});

/** `fails` is the rule that reports the failure, and `idle` marks what never runs. */
const TARGETS = {
  healthy: { files: plugin(own()) },
  'static-cause': {
    files: npm("import 'left-pad';", { devDependencies: { 'left-pad': '1' } }),
    fails: 'protocol/start-failed',
  },
  'no-install': { files: npm('', { dependencies: { sibling: 'workspace:*' } }), fails: 'packaging/install-failed' },
  exits: { files: plugin(own(), serverFiles({ before: 'process.exit(1);' })), fails: 'protocol/start-failed' },
  crashes: { files: plugin(own('crash:listing')), fails: 'protocol/crashed' },
  'writes-itself': {
    files: plugin(own(), serverFiles({ before: "fs.mkdirSync(new URL('./logs', import.meta.url));" })),
    fails: 'behaviour/read-only-package',
  },
  'no-file': { files: plugin(own(), {}), idle: true },
  'no-launcher': { files: plugin({ command: 'jbang', args: ['demo'] }, {}), idle: true },
  'hook-lacks-a-program': { files: withHook('sextant --read'), idle: true },
  'hook-crashes': { files: withHook('node -e "null.harbour"'), fails: 'hooks/crashed' },
};

async function runAll(context) {
  const settings = await resolveSettings({ targets: Object.keys(TARGETS) }, context);
  await using resolved = await engine.resolveTargets(settings.targets, context);
  const inspected = await engine.inspectTargets(resolved, settings.judging, context);
  const { plan, skipped } = engine.planTargets(inspected, settings.launch, context);
  await using running = engine.openRunContext(plan, resolved, settings, context);
  const runs = await engine.runWorkloads((await engine.admitPlan(plan, running)).permits, inspected, running);
  const outcomes = [...(await engine.judgeRuns(runs, undefined, running)), ...skipped];
  return { context, settings, resolved, inspected, outcomes };
}

test('no settings give a pass, or ready evidence, for what failed or never ran', needsLinux, async () => {
  const files = Object.entries(TARGETS).flatMap(([name, target]) =>
    Object.entries(target.files).map(([path, content]) => [`${name}/${path}`, content]),
  );
  const { context, settings, resolved, inspected, outcomes } = await withContext(
    'gate',
    { cwd: folder(Object.fromEntries(files)) },
    runAll,
  );
  const keys = generateKeys();
  const subject = {
    kind: 'archive',
    name: 'x.tgz',
    sha256: sha256('x'),
    dirHash: sha256('x'),
    contentDigest: 'sha256:x',
  };
  const isReady = async (report) => {
    const bundle = await signStatement(
      statementOf({ createdAt: '2026-01-01T00:00:00Z', artifacts: [subject], report }),
      signerOf(keys.privateKey),
    );
    return (
      await verifyEvidence(bundle, { verifier: verifierOf(keys.publicKey), candidates: [subject], allowPartial: true })
    ).ready;
  };

  const cases = fc.subarray(inspected, { minLength: 1, maxLength: 2 }).chain((chosen) => {
    const paths = chosen.map(({ found }) => found.path);
    const findings = [...inspected, ...outcomes].flatMap((each) => each.findings);
    const mine = findings.filter(({ target }) => paths.includes(target));
    const some = fc.constantFrom(...(mine.length > 0 ? mine : findings));
    const waiver = fc
      .tuple(some, fc.constantFrom('rule', 'fingerprint'), fc.constantFrom(undefined, '2999-01-01', '2000-01-01'))
      .map(([finding, key, expires]) => ({ [key]: finding[key], reason: 'test', expires }));
    const ruleKey = fc.oneof(
      some.map(({ rule }) => rule),
      some.map(({ rule }) => `${areaOf(rule)}/*`),
    );
    return fc.record({
      chosen: fc.constant(paths),
      waivers: fc.array(waiver, { maxLength: 3 }),
      rules: fc.dictionary(ruleKey, fc.constantFrom('off', 'note', 'warning', 'error'), { maxKeys: 3 }),
      ignore: fc.subarray(['*.mjs', '*.json']),
      baseline: fc.subarray(mine),
      only: fc.option(fc.subarray([...AREAS], { minLength: 1, maxLength: 3 }), { nil: undefined }),
    });
  });

  const passes = { healthy: 0, waived: 0 };
  const property = fc.asyncProperty(cases, async ({ chosen, only, ...rest }) => {
    const judging = { ...settings.judging, only, waivers: waiverSet({ ...rest, today: '2026-01-01' }) };
    const targets = inspected
      .filter(({ found }) => chosen.includes(found.path))
      .map((each) => engine.concludeRun(each, outcomes, judging));
    const report = await engine.concludeReport(
      { command: 'gate', targets },
      resolved,
      { ...settings, judging },
      context,
    );
    const mayPass = chosen.every((name) => {
      const { fails, idle } = TARGETS[name];
      if (!fails) return !idle;
      const failure = outcomes
        .flatMap((each) => each.findings)
        .find(({ target, rule }) => target === name && rule === fails);
      return rest.waivers.some(
        ({ rule, fingerprint, expires }) =>
          expires !== '2000-01-01' && (rule === fails || fingerprint === failure.fingerprint),
      );
    });
    if (report.verdict === 'pass') passes[chosen.some((name) => TARGETS[name].fails) ? 'waived' : 'healthy']++;
    if (mayPass) return assert.equal(await isReady(report), report.verdict === 'pass');
    assert.notEqual(report.verdict, 'pass');
    // An earlier release signed such reports as passes, so `verify` must not take the verdict's word for it.
    const passed = {
      ...report,
      verdict: 'pass',
      targets: report.targets.map((target) => ({ ...target, verdict: 'pass' })),
    };
    assert.equal(await isReady(report), false);
    if (!chosen.includes('no-file')) assert.equal(await isReady(passed), false);
  });
  await fc.assert(property, { seed: 12, numRuns: 500 });
  assert.ok(passes.healthy > 0 && passes.waived > 0, `the cases must include passes: ${JSON.stringify(passes)}`);
});
