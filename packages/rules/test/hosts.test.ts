import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findingsOf, targetsOf } from '@plugproof/testkit/rules';
import { manifestRules } from '../src/manifest/index.ts';

const skill = (rest = '') => `---\nname: plan\ndescription: Plans.\n${rest}---\nPlan.\n`;
const claude = { '.claude-plugin/plugin.json': { name: 'notes' } };
const copilot = { '.github/plugin/plugin.json': { name: 'notes' } };
const gemini = { 'gemini-extension.json': { name: 'notes', version: '1.0.0' } };
const listed = (files) => ({
  '.github/plugin/marketplace.json': { name: 'm', owner: { name: 'O' }, plugins: [{ name: 'notes', source: 'p' }] },
  ...Object.fromEntries(Object.entries(files).map(([path, content]) => [`p/${path}`, content])),
});
const portable = {
  'plugin.json': { $schema: 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json', name: 'notes' },
};
const hinted = { 'skills/plan/SKILL.md': skill('argument-hint: [file]\n') };
const colouredAgent = { 'agents/a.md': skill('tools: Read, Grep\ncolor: blue\n') };
const foreignHooks = { 'hooks/hooks.json': { hooks: { PreToolUse: [], Stop: [] } } };
const cline = (env) => ({ 'cline_mcp_settings.json': { mcpServers: { notes: { command: 'notes', env } } } });
const bundle = (config) => ({
  'index.js': '',
  'manifest.json': {
    manifest_version: '0.3',
    ...{ name: 'notes', version: '1.0.0', description: 'Notes', author: { name: 'Notes' } },
    server: { type: 'node', entry_point: 'index.js', mcp_config: { command: 'node', ...config } },
    user_config: { x: { type: 'string', title: 'T', description: 'D', default: '' } },
  },
});

// What each host loads is held by the differential tests. These are about whom a fault concerns, and how much.
const CASES = [
  ['Copilot drops a skill of its own plugin', { ...copilot, ...hinted }, 'error wrong-type copilot-cli'],
  ['Copilot could load a Claude Code plugin, and is not asked', { ...claude, ...hinted }],
  [
    'a shared .plugin manifest does not address Copilot',
    { ...claude, '.plugin/plugin.json': { name: 'notes' }, ...hinted },
  ],
  [
    'an Agent Plugin that Copilot alone lists',
    listed({ ...portable, 'skills/plan/SKILL.md': `\ufeff${skill()}` }),
    'warning invalid-frontmatter copilot-cli',
  ],
  [
    'a missing path stops VS Code too',
    { '.github/plugin/plugin.json': { name: 'notes', agents: 'gone' } },
    'error missing-file copilot-cli,vscode',
  ],
  ['an agent that Gemini refuses is one finding', { ...gemini, ...colouredAgent }, 'error unknown-key gemini-cli'],
  [
    'that agent may be meant for Claude Code alone',
    { ...gemini, ...claude, ...colouredAgent },
    'warning unknown-key gemini-cli',
  ],
  ["another host's events are one finding", { ...gemini, ...foreignHooks }, 'error invalid-hook gemini-cli'],
  [
    "Cline's CLI replaces no reference",
    cline({ A: '${env:A}', B: '${env:B}' }),
    'warning unresolved-placeholder cline',
  ],
  ['an empty default fills a variable', bundle({ env: { X: '${user_config.x}' } })],
  [
    'an empty default fills no whole argument',
    bundle({ args: ['${user_config.x}'] }),
    'warning unresolved-placeholder claude-desktop',
  ],
];

for (const [name, files, ...expected] of CASES) {
  test(name, async () => {
    const findings = (await findingsOf(manifestRules, files)).filter(({ severity }) => severity !== 'note');
    const told = findings.map(({ severity, rule, hosts }) => `${severity} ${rule.split('/')[1]} ${hosts}`);
    assert.deepEqual(told, expected);
  });
}

test("Copilot CLI takes comments in its user's file only, and skips a malformed entry by itself", async () => {
  const text = '// mine\n{ "mcpServers": { "ok": { "command": "a" }, "bad": { "args": [] } } }';
  const started = async (file) => {
    const [{ target }] = await targetsOf({ [file]: text }, { target: file, hosts: ['copilot-cli'] });
    return target.servers.flatMap(({ name, launch }) => (launch ? name : []));
  };
  assert.deepEqual([await started('.copilot/mcp-config.json'), await started('.github/mcp.json')], [['ok'], []]);
});

test('VS Code, when it is named, gets the parts of a Claude Code plugin', async () => {
  const hooks = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } };
  const files = { ...claude, 'skills/plan/SKILL.md': skill(), 'hooks/hooks.json': hooks };
  const [{ target }] = await targetsOf(files, { hosts: ['vscode'] });
  assert.deepEqual([target.problems, target.components.length, target.hooks.length], [[], 1, 1]);
});

test("a bundle's server gets a whole argument with an empty default as it is written", async () => {
  const [{ target }] = await targetsOf(bundle({ args: ['${user_config.x}', '--x=${user_config.x}'] }));
  assert.deepEqual(target.servers[0].launch.args, ['${user_config.x}', '--x=']);
});
