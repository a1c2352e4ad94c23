import assert from 'node:assert/strict';
import { test } from 'node:test';
import { executable, symlink } from '@plugproof/testkit';
import { findingsOf } from '@plugproof/testkit/rules';
import { manifestRules } from '../src/manifest/index.ts';

const [CODEX, CLAUDE, HOOKS, SKILL] = [
  '.codex-plugin/plugin.json',
  '.claude-plugin/plugin.json',
  'hooks/hooks.json',
  'skills/one/SKILL.md',
];
const ROOT = '${CLAUDE_PLUGIN_ROOT}';
const about = { name: 'notes', version: '1.0.0', description: 'Keeps notes.' };
const skill = (front = 'name: one\ndescription: Does a thing.', body = '') => `---\n${front}\n---\n${body}\n`;
const base = { [SKILL]: skill(), 'server.js': '', 'run.sh': '#!/bin/sh\n' };
const codex = (fields, files) => ({ ...base, [CODEX]: { ...about, ...fields }, ...files });
const claude = (fields, files) => ({ ...base, [CLAUDE]: { ...about, ...fields }, ...files });
const both = (files) => ({ ...codex(), ...claude(), ...files });
const mcp = (entry) => ({ '.mcp.json': { mcpServers: { notes: entry } } });
const node = (script, more) => mcp({ command: 'node', args: [script], ...more });
const hooks = (command, event = 'Stop') => ({
  [HOOKS]: { hooks: { [event]: [{ hooks: [command].flat().map((line) => ({ type: 'command', command: line })) }] } },
});
const market = (...plugins) => ({ '.agents/plugins/marketplace.json': { name: 'm', plugins } });
const npm = (fields) => ({ 'package.json': { ...about, bin: 'server.js', keywords: ['mcp'], ...fields } });

const SOUND = {
  'a bundled server for Codex': codex({}, node('./server.js', { cwd: '.' })),
  'a bundled server for Claude Code': claude({}, node(`${ROOT}/server`)),
  "a file of the user's project": claude({}, mcp({ command: 'php', args: ['artisan', 'mcp'] })),
  'a file that the server creates': claude(
    {},
    mcp({ command: 'node', args: [`${ROOT}/server.js`, '--log', `${ROOT}/out.log`] }),
  ),
  'modules that Claude Code installs': claude(
    {},
    { ...node(`${ROOT}/node_modules/x/cli.js`), 'package-lock.json': {} },
  ),
  'a shell that has a fallback for the root': codex(
    {},
    mcp({ command: 'sh', args: ['-c', 'node "${PLUGIN_ROOT:-.}/server.js"'], cwd: '.' }),
  ),
  'a quoted hook with an interpreter': both(hooks(`sh "${ROOT}/run.sh" > "${ROOT}/out.log"`)),
  'an executable hook': both({ ...hooks(`"${ROOT}"/run.sh`), 'run.sh': executable('#!/bin/sh\n') }),
  'a hook that tests for its script': both(hooks(`[ -f "${ROOT}/local.sh" ] && sh "${ROOT}/local.sh"`)),
  'the default hooks file named for Codex': codex({ hooks: `./${HOOKS}` }, hooks('true')),
  'a byte-order mark for Claude Code': claude(
    {},
    { [CLAUDE]: `\ufeff${JSON.stringify(about)}`, 'commands/a.md': `\ufeff${skill('description: x')}` },
  ),
  'CRLF and newer skill keys': both({
    [SKILL]: skill('name: one\ndescription: "Use: it"\ncontext: fork').replaceAll('\n', '\r\n'),
  }),
  'a description of 1,024 characters': both({ [SKILL]: skill(`name: one\ndescription: ${'d'.repeat(1024)}`) }),
  'links that work, and samples in code': both({
    [SKILL]: skill(undefined, '[a](../../run.sh#x) [b](https://x.example/b.md) `[c](c.md)`\n```\n[d](d.md)\n```'),
  }),
  'a marketplace with a schema': codex(
    {},
    { '.agents/plugins/marketplace.json': { $schema: 'x', name: 'm', plugins: [{ name: 'notes', source: './' }] } },
  ),
  'an npm server': { ...base, ...npm() },
};

/** `[files, 'severity rule', message]`: each gives exactly that one finding. */
const FAULTY = {
  'a trailing comma': [
    codex({}, { [CODEX]: JSON.stringify(about).replace('}', ',}') }),
    'error invalid-json',
    /trailing comma/,
  ],
  'a byte-order mark for Codex': [
    codex({}, { [CODEX]: `\ufeff${JSON.stringify(about)}` }),
    'error invalid-json',
    /byte-order mark/,
  ],
  'a broken package.json': [{ 'package.json': '{ "bin": "a.js", "mcpName": ' }, 'error invalid-json', /package\.json/],
  'a key given twice': [
    claude({}, { [CLAUDE]: JSON.stringify(about).replace('}', ',"name":"b"}') }),
    'warning duplicate-key',
    /"name" twice/,
  ],
  'no name': [claude({ name: undefined }), 'error missing-field', /"name" is missing/],
  'no plugin description': [codex({ description: undefined }), 'note missing-field', /no description/],
  'a skill without a description': [both({ [SKILL]: skill('name: one') }), 'error missing-field', /no description/],
  'an agent without a description': [claude({}, { 'agents/a.md': '# A\n' }), 'warning missing-field', /agent/],
  'an app without an id': [codex({}, { '.app.json': { apps: { a: {} } } }), 'error missing-field', /"id"/],
  'an author as a string': [claude({ author: 'A' }), 'warning wrong-type', /not an object/],
  'a number among the arguments': [both(mcp({ command: 'x', args: ['a', 1] })), 'error wrong-type', /item 2 of "args"/],
  'a version with a space': [codex({ version: '1 beta' }), 'error invalid-value', /cache folder/],
  'a version that npm refuses': [npm({ version: '1.0' }), 'error invalid-value', /npm/],
  'a name with a space': [claude({ name: 'My Notes' }), 'error invalid-name', /cannot be called/],
  'a skill named unlike its folder': [
    both({ [SKILL]: skill('name: two\ndescription: x') }),
    'warning invalid-name',
    /differs from its folder/,
  ],
  'another name in the marketplace': [
    codex({}, market({ name: 'memo', source: './' })),
    'error name-mismatch',
    /"memo"/,
  ],
  'two skills with one name': [both({ 'skills/a/SKILL.md': skill() }), 'warning duplicate-name', /also called "one"/],
  'an entry listed twice': [
    codex({}, market(...Array(2).fill({ name: 'notes', source: './' }))),
    'error duplicate-name',
    /earlier entry/,
  ],
  'a misspelt key': [codex({ mcpServer: './x.json' }), 'warning unknown-key', /did you mean "mcpServers"/],
  'a misspelt required key': [both(mcp({ comand: 'node' })), 'error unknown-key', /did you mean "command"/],
  'the wrong wrapper': [both({ '.mcp.json': { servers: { a: { command: 'x' } } } }), 'error unknown-key', /"servers"/],
  'a schema in a hooks file': [both({ [HOOKS]: { $schema: 'x', hooks: {} } }), 'error unknown-key', /no hook here/],
  'headers for Codex': [
    codex({}, mcp({ url: 'https://x.example', headers: { A: 'b' } })),
    'warning ignored-field',
    /never sent/,
  ],
  'a description of 1,025 characters': [
    both({ [SKILL]: skill(`name: one\ndescription: >\n  ${'d'.repeat(512)}\n  ${'d'.repeat(512)}`) }),
    'warning too-long',
    /1025/,
  ],
  'a path without ./': [claude({ skills: 'skills' }), 'error invalid-path', /does not start with/],
  'agents as a folder': [claude({ agents: './skills' }), 'error invalid-path', /not a \.md file/],
  'a sibling folder': [codex({ skills: '../skills' }), 'warning invalid-path', /not a path below/],
  'a missing entry file': [claude({}, node(`${ROOT}/dist/index.js`)), 'error missing-file', /dist\/index\.js/],
  'a missing script of two hooks': [
    both(hooks([`sh "${ROOT}/gone.sh" a`, `sh "${ROOT}/gone.sh" b`])),
    'error missing-file',
    /gone\.sh/,
  ],
  'a missing logo': [codex({ interface: { logo: './logo.png' } }), 'warning missing-file', /logo\.png/],
  'a link to nothing': [
    both({ [SKILL]: skill(undefined, '[a](references/a.md)') }),
    'warning missing-file',
    /references\/a\.md/,
  ],
  'a missing plugin folder': [market({ name: 'a', source: './a' }), 'error missing-file', /"a" does not exist/],
  'a lower-case skill file': [
    both({ 'skills/two/skill.md': skill('name: two\ndescription: x') }),
    'error file-case',
    /skill\.md/,
  ],
  'a manifest in another case': [{ ...base, '.codex-plugin/Plugin.json': about }, 'error file-case', /manifest/],
  'a manifest under another name': [
    { ...base, '.claude-plugin/manifest.json': about },
    'error misplaced-file',
    /manifest/,
  ],
  'a link in another case': [
    both({ [SKILL]: skill(undefined, '[a](Guide.md)'), 'skills/one/guide.md': '' }),
    'error file-case',
    /guide\.md/,
  ],
  'a rooted path in another case': [
    claude({}, { 'commands/a.md': `Run \`${ROOT}/Run.sh\`.` }),
    'error file-case',
    /run\.sh/,
  ],
  'an ignored build folder': [
    claude({}, { ...node(`${ROOT}/dist/a.js`), 'dist/a.js': '', '.gitignore': 'dist\n' }),
    'error not-shipped',
    /will not get it/,
  ],
  'a linked skill for Codex': [codex({}, { 'skills/two': symlink('one') }), 'error not-shipped', /symbolic link/],
  'skills in the dot folder': [
    { [CLAUDE]: about, [`.claude-plugin/${SKILL}`]: skill() },
    'error misplaced-file',
    /\.claude-plugin\/skills/,
  ],
  'both manifests at the root': [
    { ...base, 'plugin.json': about, 'marketplace.json': {} },
    'error misplaced-file',
    /not read from here/,
  ],
  "a root manifest that may be another host's": [
    { ...base, 'plugin.json': about },
    'warning misplaced-file',
    /not read from here/,
  ],
  'a skill that lies too deep': [
    claude({}, { 'skills/group/two/SKILL.md': skill() }),
    'error misplaced-file',
    /too deep/,
  ],
  'a skill in a README': [both({ 'skills/two/README.md': skill() }), 'error misplaced-file', /README\.md/],
  'a hook without the execute bit': [both(hooks(`"${ROOT}/run.sh"`)), 'error not-executable', /run\.sh/],
  'a URL without a type': [claude({}, mcp({ url: 'https://x.example' })), 'error invalid-server', /no "type"/],
  'arguments in the command': [both(mcp({ command: 'npx -y notes@1.0.0' })), 'error invalid-server', /holds arguments/],
  "Claude Code's root for Codex": [both(node(`${ROOT}/server.js`)), 'error unresolved-placeholder', /not replaced/],
  'an undeclared option': [
    claude({}, mcp({ command: 'x', env: { A: '${user_config.a}' } })),
    'error unresolved-placeholder',
    /no option/,
  ],
  'a relative server': [both(node('./server.js')), 'error relative-path', /user's project/],
  'a relative hook': [both(hooks('sh run.sh')), 'error relative-path', /user's project/],
  'an unquoted root': [both(hooks([`sh ${ROOT}/run.sh`, `sh ${ROOT}/run.sh again`])), 'error unquoted-root', /space/],
  'a misspelt event': [both(hooks('true', 'PreTooluse')), 'error invalid-hook', /"PreToolUse"/],
  'the default hooks file named again': [
    claude({ hooks: `./${HOOKS}` }, hooks('true')),
    'warning invalid-hook',
    /older releases/,
  ],
  'a colon that both hosts forgive': [
    both({ [SKILL]: skill('name: one\ndescription: Use: it') }),
    'warning invalid-frontmatter',
    /without quotes/,
  ],
  'YAML that no host reads': [
    both({ [SKILL]: skill('name: one\ndescription: "Use') }),
    'error invalid-frontmatter',
    /not valid YAML/,
  ],
  'a byte-order mark before frontmatter': [
    both({ [SKILL]: `\ufeff${skill()}` }),
    'error invalid-frontmatter',
    /byte-order mark/,
  ],
  'frontmatter past the limit': [
    both({ [SKILL]: skill(`a: ${'x'.repeat(300_000)}`) }),
    'error invalid-frontmatter',
    /limit of 64 KiB/,
  ],
  'a listed plugin without a manifest': [
    { ...market({ name: 'a', source: './a' }), [`a/${SKILL}`]: skill() },
    'error no-manifest',
    /no manifest/,
  ],
  'a plugin that brings nothing': [{ [CODEX]: about }, 'warning no-manifest', /brings no/],
  'several bins': [npm({ bin: { a: 'a.js', b: 'b.js' } }), 'warning ambiguous-bin', /a, b/],
};

for (const [name, files] of Object.entries(SOUND)) {
  test(`passes ${name}`, async () =>
    assert.deepEqual(
      (await findingsOf(manifestRules, files)).map(({ message }) => message),
      [],
    ));
}

for (const [name, [files, expected, message]] of Object.entries(FAULTY)) {
  test(`reports ${name}`, async () => {
    const findings = await findingsOf(manifestRules, files);
    assert.deepEqual(
      findings.map(({ severity, rule }) => `${severity} ${rule.slice('manifest/'.length)}`),
      [expected],
    );
    assert.match(findings[0].message, message);
    assert.ok(findings[0].file && findings[0].fix);
  });
}

test('a finding has the line, the hosts and what they do', async () => {
  const [{ file, line, hosts, effect }] = await findingsOf(
    manifestRules,
    both({ [SKILL]: skill('name: one\ndescription: [a]') }),
  );
  assert.deepEqual(
    { file, line, hosts, effect },
    { file: SKILL, line: 3, hosts: ['codex', 'claude-code'], effect: 'skip' },
  );
});
