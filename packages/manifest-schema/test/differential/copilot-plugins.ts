import { executable, symlink } from '@plugproof/testkit';
import { BOM, CLAUDE, events, handler, mark, remote, script, server, skill, utf16 } from './parts.ts';

const OWN = '.github/plugin/plugin.json';
const SPEC = 'https://agent-plugins.org/schemas/1.0.0';
const one = { 'skills/one/SKILL.md': skill('NAME-one') };
const two = { 'more/two/SKILL.md': skill('NAME-two'), 'more/three/SKILL.md': skill('NAME-three') };
const prose = (rest = 'description: Helps.') => `---\n${rest}\n---\nBody.\n`;

const plugin = (files, fields = {}) => ({
  [OWN]: typeof fields === 'string' ? fields : { name: 'NAME', ...fields },
  ...files,
});
const manifest = (fields, files = {}) => plugin({ ...one, ...files }, fields);
const withSkill = (text) => plugin({ 'skills/NAME/SKILL.md': text });
const withAgent = (text) => plugin({ 'agents/a.agent.md': text });
const withEntry = (entry, files) => plugin({ '.mcp.json': { mcpServers: { s: entry, ok: server('ok') } }, ...files });
const flat = (id = 'a', more = {}) => ({ type: 'command', bash: mark(`hook.${id}`), ...more });
const hooks = (...handlers) => ({ version: 1, hooks: { sessionStart: handlers.length > 0 ? handlers : [flat()] } });
const withHandler = (tested, files) => plugin({ 'hooks.json': hooks(tested, flat('ok')), ...files });
const portable = (files, fields) => ({
  'plugin.json': { $schema: `${SPEC}/plugin.schema.json`, name: 'NAME', ...fields },
  ...files,
});
const portableServers = (mcpServers) => ({ 'mcp.json': { $schema: `${SPEC}/mcp.schema.json`, mcpServers } });
/** Its text is written as it is, so it takes the fixture's name from its folder. */
const run = (id) => ({
  'run.sh': executable(script(id).replace('NAME', () => '$(basename "$(dirname "$(realpath "$0")")")')),
});

const manifests = {
  plain: manifest({}),
  'at-root': { 'plugin.json': { name: 'NAME', skills: 'more' }, ...two },
  'in-dot-plugin': { '.plugin/plugin.json': { name: 'NAME' }, ...one },
  'for-claude': { [CLAUDE]: { name: 'NAME' }, ...one },
  'for-codex': { '.codex-plugin/plugin.json': { name: 'NAME', skills: './more' }, ...one, ...two },
  'own-before-claude': manifest({}, { [CLAUDE]: { name: 'NAME', skills: './more' }, ...two }),
  'root-before-own': manifest({}, { 'plugin.json': { name: 'NAME', skills: './more' }, ...two }),
  'dot-before-root': {
    '.plugin/plugin.json': { name: 'NAME' },
    'plugin.json': { name: 'NAME', skills: './more' },
    ...one,
    ...two,
  },
  'broken-before-claude': manifest('{', { [CLAUDE]: { name: 'NAME' } }),
  'no-manifest': one,
  'entry-skills': { entry: { skills: './more' }, ...one, ...two },
  'entry-skills-loose': { entry: { skills: './more', strict: false }, ...one, ...two },
  'entry-beside-manifest': { entry: { skills: './more' }, ...manifest({}, two) },
  'entry-servers': { entry: { mcpServers: { s: server() } }, ...manifest({}) },
  bom: manifest(`${BOM}{"name":"NAME"}`),
  comma: manifest('{"name":"NAME",}'),
  comment: manifest('{"name":"NAME" /* c */}'),
  'name-absent': manifest({ name: undefined }),
  'name-other': manifest({ name: 'NAME-x' }),
  'name-space': manifest({ name: 'a b' }),
  'name-dot': manifest({ name: 'NAME.x' }),
  'name-underscore': manifest({ name: 'NAME_x' }),
  'name-capitals': manifest({ name: 'NAME-X' }),
  'name-long': manifest({ name: 'n'.repeat(65) }),
  'version-number': manifest({ version: 1 }),
  'version-loose': manifest({ version: 'v 2' }),
  'description-long': manifest({ description: 'd'.repeat(1025) }),
  'description-null': manifest({ description: null }),
  'author-string': manifest({ author: 'A' }),
  'author-unnamed': manifest({ author: { email: 'x' } }),
  'repository-object': manifest({ repository: { url: 'x' } }),
  'homepage-text': manifest({ homepage: 'x' }),
  'keywords-string': manifest({ keywords: 'x' }),
  'unknown-key': manifest({ colour: 'x' }),
};

const skills = {
  'skills-path': manifest({ skills: './more' }, two),
  'skills-bare-path': manifest({ skills: ['more/'] }, two),
  'skills-one': manifest({ skills: ['./more/two'] }, two),
  'skills-file': manifest({ skills: ['./more/two/SKILL.md'] }, two),
  'skills-missing': manifest({ skills: './gone' }),
  'skills-beside-manifest': plugin({ '.github/plugin/more/one/SKILL.md': skill('NAME') }, { skills: 'more' }),
  'skills-climb': manifest({ skills: '../plain/skills' }),
  'skills-number': manifest({ skills: 1 }),
  'skills-empty': manifest({ skills: [] }),
  'skills-object': manifest({ skills: { paths: ['./more'], exclusive: true } }, two),
  'skills-object-adds': manifest({ skills: { paths: ['./more'] } }, two),
  'skills-claude-path': { [CLAUDE]: { name: 'NAME', skills: './more' }, ...one, ...two },
  'skill-at-root': plugin({ 'SKILL.md': skill('NAME') }),
  'skill-root-and-folder': manifest({}, { 'SKILL.md': skill('NAME') }),
  'skill-nested': plugin({ 'skills/group/one/SKILL.md': skill('NAME') }),
  'skill-lower-case': plugin({ 'skills/one/skill.md': skill('NAME') }),
  'skill-linked': plugin({ ...two, 'skills/two': symlink('../more/two') }),
  'skill-bom': withSkill(BOM + skill('NAME')),
  'skill-utf16': withSkill(utf16(skill('skill-utf16'))),
  'skill-no-frontmatter': withSkill('Body.\n'),
  'skill-no-name': withSkill(prose()),
  'skill-no-description': withSkill(skill('NAME', 'license: MIT')),
  'skill-name-space': withSkill(skill('NAME X')),
  'skill-name-colon': withSkill(skill('NAME:x_y.z')),
  'skill-name-odd': withSkill(skill('NAME (x)')),
  'skill-name-long': withSkill(skill('n'.repeat(65))),
  'skill-colon': withSkill(skill('NAME', 'description: Use when: asked.')),
  'skill-broken': withSkill(skill('NAME', 'description: "a\nb: [')),
  'skill-long': withSkill(skill('NAME', `description: ${'d'.repeat(1025)}`)),
  'skill-long-compatibility': withSkill(skill('NAME', `description: A.\ncompatibility: ${'c'.repeat(501)}`)),
  'skill-tools-list': withSkill(skill('NAME', 'description: A.\nallowed-tools: [Read, Grep]')),
  'skill-disable-string': withSkill(skill('NAME', 'description: A.\ndisable-model-invocation: "yes"')),
  'skill-within-skill': manifest({}, { 'skills/one/deep/SKILL.md': skill('NAME') }),
  'skill-description-list': withSkill(skill('NAME', 'description: [a]')),
  'skill-metadata-string': withSkill(skill('NAME', 'description: A.\nmetadata: x')),
  'skill-hint-list': withSkill(skill('NAME', 'description: A.\nargument-hint: [file]')),
  'skill-hint-lists': withSkill(skill('NAME', 'description: A.\nargument-hint: [a] [b]')),
  'skill-invocable-string': withSkill(skill('NAME', 'description: A.\nuser-invocable: "yes"')),
};

const agents = {
  agent: withAgent(prose()),
  'agent-plain-ending': plugin({ 'agents/a.md': prose() }),
  'agent-nested': plugin({ 'agents/group/a.md': prose() }),
  'agent-no-frontmatter': withAgent('Body.\n'),
  'agent-no-description': withAgent(prose('name: a')),
  'agent-bom': withAgent(BOM + prose()),
  'agent-colon': withAgent(prose('description: Use when: asked.')),
  'agent-broken': withAgent(prose('description: "a\nb: [')),
  'agent-claude-keys': withAgent(
    prose('name: A B\ndescription: Helps.\ntools: Read, Grep\ncolor: blue\nmodel: inherit'),
  ),
  'agent-model-list': withAgent(
    prose('description: Helps.\nmodel: [a, b]\nargument-hint: [x]\nhandoffs: [{ label: a }]'),
  ),
  'agent-tools-map': withAgent(prose('description: Helps.\ntools: { read: true }')),
  'agents-file': plugin({ 'x/a.md': prose(), 'x/b.md': prose(), 'agents/c.md': prose() }, { agents: ['./x/a.md'] }),
  'agents-folder': plugin({ 'x/a.md': prose(), 'x/b.md': prose(), 'agents/c.md': prose() }, { agents: 'x' }),
  'agents-missing': plugin({ 'agents/c.md': prose() }, { agents: ['./gone.md'] }),
  command: plugin({ 'commands/NAME.md': prose() }),
  'command-bare': plugin({ 'commands/NAME.md': 'Body.\n' }),
  'command-broken': plugin({ 'commands/NAME.md': prose('description: "a\nb: [') }),
  'command-colon': plugin({ 'commands/NAME.md': prose('description: Use when: asked.') }),
  'command-hint-list': plugin({ 'commands/NAME.md': prose('description: A.\nargument-hint: [file]') }),
  'command-nested': plugin({ 'commands/group/NAME.md': prose() }),
  'commands-path': plugin(
    { 'x/NAME.md': prose(), 'x/NAME-c.md': prose(), 'commands/NAME-b.md': prose() },
    { commands: 'x' },
  ),
};

const servers = {
  server: withEntry(server()),
  'servers-bare': plugin({ '.mcp.json': { s: server() } }),
  'servers-editor-key': plugin({ '.mcp.json': { servers: { s: server() } } }),
  'servers-github': plugin({ '.github/mcp.json': { mcpServers: { s: server() } } }),
  'servers-no-dot': plugin({ 'mcp.json': { mcpServers: { s: server() } } }),
  'servers-bom': plugin({ '.mcp.json': BOM + JSON.stringify({ mcpServers: { s: server() } }) }),
  'servers-comment': plugin({ '.mcp.json': `// c\n${JSON.stringify({ mcpServers: { s: server() } })}` }),
  'servers-broken': manifest({}, { '.mcp.json': '{' }),
  'servers-inline': plugin({}, { mcpServers: { s: server() } }),
  'servers-inline-bad': manifest({ mcpServers: { s: { args: [] }, ok: server('ok') } }),
  'servers-both': { ...withEntry(server()), ...plugin({}, { mcpServers: { d: server('d') } }) },
  'servers-path': plugin({ 'x.json': { mcpServers: { s: server() } } }, { mcpServers: 'x.json' }),
  'servers-path-and-file': {
    ...withEntry(server()),
    ...plugin({ 'x.json': { mcpServers: { d: server('d') } } }, { mcpServers: './x.json' }),
  },
  'servers-path-list': manifest({ mcpServers: ['./x.json'] }, { 'x.json': { mcpServers: { s: server() } } }),
  'servers-path-missing': { ...withEntry(server()), ...plugin({}, { mcpServers: './gone.json' }) },
  'server-local': withEntry(server('s', { type: 'local', tools: ['*'] })),
  'server-type-unknown': withEntry(server('s', { type: 'pipe' })),
  'server-no-command': withEntry({ args: [] }),
  'server-env-number': withEntry(server('s', { env: { A: 1 } })),
  'server-tools-string': withEntry(server('s', { tools: '*' })),
  'server-disabled': withEntry(server('s', { disabled: true })),
  'server-root': withEntry({ command: '${PLUGIN_ROOT}/run.sh' }, run('server.s')),
  'server-claude-root': withEntry({ command: 'sh', args: ['${CLAUDE_PLUGIN_ROOT}/run.sh'] }, run('server.s')),
  'server-copilot-root': withEntry({ command: 'sh', args: ['${COPILOT_PLUGIN_ROOT}/run.sh'] }, run('server.s')),
  'server-bare-root': withEntry({ command: 'sh', args: ['$PLUGIN_ROOT/run.sh'] }, run('server.s')),
  'server-relative': withEntry({ command: 'sh', args: ['./run.sh'] }, run('server.s')),
  'server-cwd': withEntry({ command: 'sh', args: ['run.sh'], cwd: '.' }, run('server.s')),
  'server-fallback': withEntry({ command: '${UNSET:-sh}', args: ['-c', mark('server.s')] }),
  'server-remote': withEntry(remote()),
  'server-remote-untyped': withEntry(remote({ type: undefined })),
  'server-remote-streamable': withEntry(remote({ type: 'streamable-http' })),
};

const hookFiles = {
  hook: plugin({ 'hooks.json': hooks() }),
  'hooks-folder': plugin({ 'hooks/hooks.json': hooks() }),
  'hooks-both': plugin({ 'hooks.json': hooks(flat('a'), flat('b')), 'hooks/hooks.json': hooks(flat('c')) }),
  'hooks-grouped': plugin({ 'hooks/hooks.json': { hooks: events() } }),
  'hooks-no-version': plugin({ 'hooks.json': { hooks: hooks().hooks } }),
  'hooks-version-2': plugin({ 'hooks.json': { ...hooks(), version: 2 } }),
  'hooks-unwrapped': plugin({ 'hooks.json': hooks().hooks }),
  'hooks-bom': plugin({ 'hooks.json': BOM + JSON.stringify(hooks()) }),
  'hooks-comment': plugin({ 'hooks.json': `// c\n${JSON.stringify(hooks())}` }),
  'hooks-other-event': plugin({ 'hooks.json': { version: 1, hooks: { ...hooks().hooks, BeforeTool: [flat('b')] } } }),
  'hooks-event-object': plugin({ 'hooks.json': { version: 1, hooks: { ...hooks().hooks, agentStop: flat('b') } } }),
  'hooks-inline': plugin({}, { hooks: hooks() }),
  'hooks-inline-bare': plugin({}, { hooks: events() }),
  'hooks-path': plugin({ 'x.json': hooks(flat('a'), flat('b')), 'hooks.json': hooks(flat('c')) }, { hooks: 'x.json' }),
  'hooks-path-missing': plugin({ 'hooks.json': hooks() }, { hooks: './gone.json' }),
  'hook-command': withHandler(handler()),
  'hook-untyped': withHandler(flat('a', { type: undefined })),
  'hook-type-unknown': withHandler(flat('a', { type: 'agent' })),
  'hook-grouped-agent': plugin({ 'hooks.json': { hooks: events({ type: 'agent', prompt: 'x' }, handler('ok')) } }),
  'hook-prompt-at-stop': plugin({
    'hooks.json': { hooks: { ...events(), Stop: [{ hooks: [{ type: 'prompt', prompt: 'x' }] }] } },
  }),
  'hook-cwd': withHandler({ type: 'command', bash: './run.sh', cwd: '.' }, run('hook.a')),
  'hook-empty': withHandler({ type: 'command' }),
  'hook-windows-only': withHandler({ type: 'command', powershell: 'dir' }),
  'hook-timeout-string': withHandler(flat('a', { timeoutSec: '5' })),
  'hook-grouped-bad': plugin({ 'hooks.json': { hooks: events({ type: 'command' }, handler('ok')) } }),
  'hook-root': withHandler({ type: 'command', bash: '"${PLUGIN_ROOT}/run.sh"' }, run('hook.a')),
  'hook-relative': withHandler({ type: 'command', bash: './run.sh' }, run('hook.a')),
  'hook-grouped-relative': plugin({
    'hooks.json': { hooks: events({ type: 'command', command: './run.sh' }) },
    ...run('hook.a'),
  }),
  'hook-no-execute-bit': withHandler(
    { type: 'command', bash: '"${PLUGIN_ROOT}/run.sh"' },
    { 'run.sh': script('hook.a') },
  ),
};

const portables = {
  portable: portable({ ...one, ...portableServers({ s: server('s', { type: 'stdio' }) }) }),
  'portable-parts': portable({
    'com.github.copilot/agents/a.agent.md': prose(),
    'com.github.copilot/commands/NAME.md': prose(),
    'com.github.copilot/hooks/hooks.json': hooks(),
  }),
  'portable-old-places': portable({
    ...one,
    'agents/a.agent.md': prose(),
    'hooks.json': hooks(),
    '.mcp.json': { mcpServers: { s: server() } },
  }),
  'portable-next': portable(one, { $schema: `${SPEC.replace('1.0.0', '1.1.0')}/plugin.schema.json` }),
  'portable-future': portable(one, { $schema: `${SPEC.replace('1.0.0', '2.0.0')}/plugin.schema.json` }),
  'portable-skill-nested': portable({ 'skills/group/one/SKILL.md': skill('NAME') }),
  'portable-paths': portable({ ...one, ...two }, { skills: './more' }),
  'portable-author-string': portable(one, { author: 'A' }),
  'portable-name-capitals': portable(one, { name: 'NAME-X' }),
  'portable-untyped-server': portable(portableServers({ s: server(), ok: server('ok', { type: 'stdio' }) })),
  'portable-skill-no-description': portable({ 'skills/NAME/SKILL.md': skill('NAME', 'license: MIT') }),
  'portable-beside-dot': portable({ '.plugin/plugin.json': { name: 'NAME', skills: './more' }, ...one, ...two }),
};

export const COPILOT_PLUGINS = { ...manifests, ...skills, ...agents, ...servers, ...hookFiles, ...portables };
