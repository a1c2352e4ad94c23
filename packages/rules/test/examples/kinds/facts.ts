import { targetsOf } from '@plugproof/testkit/rules';
import { areas, behaviour, server as serverReport, target as targetReport } from '../../../../report/test/reports.ts';
import { applyRules } from '../../../src/apply.ts';
import { compareTargets } from '../../../src/changes/compare/targets.ts';
import { claudePlugin, server } from './files.ts';
import { part } from './show.ts';

const PLUGIN = { ...claudePlugin, ...server({ command: 'notes' }) };
const PROBE = {
  connected: true,
  protocolVersions: ['2026-07-28'],
  ...{ tools: [], prompts: [], resources: [], resourceTemplates: [], calls: [] },
};

/** An example that is given to the rule directly. `toFacts` makes the rule's facts from the value that is shown. */
export function inFacts(label, toFacts, fails, passes, { note, base = PLUGIN } = {}) {
  const side = (shown) => ({
    parts: [part(label, shown)],
    async findings(rule) {
      const [{ target }] = await targetsOf(base);
      const { probe, ...facts } = toFacts(shown);
      const all = { target, server: target.servers[0], probe: { ...PROBE, ...probe }, ...facts };
      return applyRules([rule], all, { path: '.' });
    },
  });
  return { note, failing: side(fails), passing: side(passes) };
}

const toTools = (shown) => ({ probe: { tools: [shown].flat() } });

/** An example that is one tool, or a list of them, as a server in a plugin for Claude Code lists it. */
export const inTools = (fails, passes, more) =>
  inFacts('The tools that the server lists', toTools, fails, passes, more);

function release({ version, tools = [], hosts = [], errors = [], sends, files, hookScript }) {
  const network = hosts.map((host) => ({ host, port: 443, phase: 'start-up', allowed: false }));
  const sent = { method: 'POST', host: 'api.example.com', path: '/send', headers: [], query: [], phase: 'start-up' };
  const requests = sends && [{ ...sent, fields: sends, answer: 'refused' }];
  const scripts = hookScript && { 'hooks/start.sh': { runBy: 'hook', digest: hookScript, text: hookScript } };
  const inventory = { skills: [], hooks: [], installScripts: {}, dependencies: {}, origin: 'archive', files, scripts };
  const servers = [serverReport({ tools, behaviour: behaviour({ network, requests }) })];
  const findings = errors.map((rule) => ({ rule, severity: 'error', message: rule, fingerprint: rule }));
  return {
    target: targetReport({ version, areas: areas(), servers, inventory }),
    findings,
    waived: [],
    notChecked: [],
  };
}

/** An example that compares two releases, each given as `{ version, tools, hosts, errors, sends, files, hookScript }`. */
export function inReleases(old, fails, passes, { note, failOnChange } = {}) {
  const side = (next) => ({
    parts: [part('The old release', old), part('The new release', next)],
    findings: (rule) =>
      applyRules([rule], { changes: { ...compareTargets(release(old), release(next)), failOnChange } }, { path: '.' }),
  });
  return { note, failing: side(fails), passing: side(passes) };
}
