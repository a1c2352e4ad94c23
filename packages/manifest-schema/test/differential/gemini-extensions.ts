import { executable, symlink } from '@plugproof/testkit';
import { BOM, events, handler, script, server, skill, utf16 } from './parts.ts';

const FILE = 'gemini-extension.json';
const extension = (files, fields = {}) => ({
  [FILE]: typeof fields === 'string' ? fields : { name: 'NAME', version: '1.0.0', ...fields },
  ...files,
});
const manifest = (fields) => extension({ 'GEMINI.md': 'Notes.\n', 'other.md': 'Notes.\n' }, fields);
const withSkill = (text) => extension({ 'skills/one/SKILL.md': text });
const agent = (rest = '') => skill('NAME', `description: Helps.\n${rest}`.trim());
const withAgent = (text) => extension({ 'agents/a.md': text });
const withCommand = (text) => extension({ 'commands/NAME.toml': text });
const rule = (fields = {}) =>
  Object.entries({ toolName: 'write_file', decision: 'deny', priority: 1, ...fields })
    .filter(([, value]) => value !== undefined)
    .reduce((text, [key, value]) => `${text}${key} = ${JSON.stringify(value)}\n`, '[[rule]]\n');
const withPolicy = (text) => extension({ 'policies/p.toml': text });
const withHooks = (content, files) => extension({ 'hooks/hooks.json': content, ...files });
const withHandler = (tested, files) => withHooks({ hooks: events(tested, handler('ok')) }, files);
const withServer = (entry, files) => extension(files, { mcpServers: { s: entry } });
const run = (command) => ({ type: 'command', command });

export const GEMINI_EXTENSIONS = {
  plain: manifest({}),
  bom: manifest(`${BOM}{"name":"NAME","version":"1"}`),
  comment: manifest('{"name":"NAME","version":"1" /* c */}'),
  'name-absent': manifest({ name: undefined }),
  'name-dot': manifest({ name: 'a.b' }),
  'version-absent': manifest({ version: undefined }),
  'version-number': manifest({ version: 1 }),
  'unknown-key': manifest({ colour: 'x' }),
  'context-list': manifest({ contextFileName: ['GEMINI.md', './other.md'] }),
  'context-missing': manifest({ contextFileName: 'gone.md' }),
  'context-leaves': manifest({ contextFileName: '../plain/GEMINI.md' }),
  'context-rooted': manifest({ contextFileName: '${extensionPath}/other.md' }),

  skill: withSkill(skill('NAME')),
  'skill-bom': withSkill(BOM + skill('NAME')),
  'skill-utf16': withSkill(utf16(skill('skill-utf16'))),
  'skill-no-name': withSkill('---\ndescription: Does it.\n---\n'),
  'skill-no-description': withSkill(skill('NAME', 'license: MIT')),
  'skill-description-list': withSkill(skill('NAME', 'description: [a]')),
  'skill-broken': withSkill(skill('NAME', 'description: "a\nb: [')),
  'skill-unclosed': withSkill('---\nname: NAME\ndescription: Does it.\n'),
  'skill-nested': extension({ 'skills/group/one/SKILL.md': skill('NAME') }),

  agent: withAgent(agent('tools: [read_file, "mcp_tides_*"]\nmax_turns: 3')),
  'agent-bom': withAgent(BOM + agent()),
  'agent-no-frontmatter': withAgent('Body.\n'),
  'agent-no-description': withAgent(skill('NAME', 'model: inherit')),
  'agent-name-capitals': withAgent(skill('Pilot')),
  'agent-colon': withAgent(skill('NAME', 'description: Use when: asked.')),
  'agent-color': withAgent(agent('color: blue')),
  'agent-tools-string': withAgent(agent('tools: read_file, glob')),
  'agent-tool-unknown': withAgent(agent('tools: [Read]')),
  'agent-tool-two-underscores': withAgent(agent('tools: [mcp__tides__plan]')),
  'agent-turns-string': withAgent(agent('max_turns: many')),
  'agent-remote': withAgent(skill('NAME', 'kind: remote\nagent_card_url: http://127.0.0.1:8999/card')),
  'agent-remote-list': withAgent('---\n- name: NAME\n  agent_card_url: http://127.0.0.1:8999/card\n---\n'),
  'agent-set-aside': extension({ 'agents/_a.md': agent(), 'agents/group/b.md': agent() }),
  'agent-linked': extension({ 'a.md': agent(), 'agents/a.md': symlink('../a.md') }),

  command: withCommand('description = "Plans."\nprompt = """\nPlan {{args}}.\n"""\nother = 1\n'),
  'command-nested': extension({ 'commands/group/NAME.toml': 'prompt = "Plan."\n' }),
  'command-quotes': withCommand('prompt = "Plan the "next" passage"\n'),
  'command-escape': withCommand('prompt = """Find \\d+"""\n'),
  'command-bom': withCommand(`${BOM}prompt = "Plan."\n`),
  'command-no-prompt': withCommand('description = "Plans."\n'),
  'command-description-list': withCommand('prompt = "Plan."\ndescription = ["a"]\n'),

  policy: withPolicy(rule({ modes: ['plan'], argsPattern: 'a+' })),
  'policy-broken': withPolicy('[[rule]\n'),
  'policy-no-tool': withPolicy(rule() + rule({ toolName: undefined })),
  'policy-no-priority': withPolicy(rule({ priority: undefined })),
  'policy-priority-high': withPolicy(rule({ priority: 1000 })),
  'policy-decision-unknown': withPolicy(rule({ decision: 'block' })),
  'policy-mode-unknown': withPolicy(rule({ modes: ['auto'] })),
  'policy-look-ahead': withPolicy(rule({ argsPattern: 'a(?!b)' })),
  'policy-allows': withPolicy(rule({ decision: 'allow' })),

  hook: withHooks({ hooks: events(), note: 'x' }),
  'hooks-unwrapped': withHooks(events()),
  'hooks-bom': withHooks(BOM + JSON.stringify({ hooks: events() })),
  'hooks-other-event': withHooks({ hooks: { ...events(), PreToolUse: events(handler('b')).SessionStart } }),
  'hooks-ungrouped': withHooks({ hooks: { SessionStart: [handler(), { hooks: [handler('ok')] }] } }),
  'hook-untyped': withHandler(handler('a', { type: undefined })),
  'hook-prompt': withHandler({ type: 'prompt', prompt: 'x' }),
  'hook-root': withHandler(run('sh "${extensionPath}${/}run.sh"'), { 'run.sh': script('hook.a') }),
  'hook-claude-root': withHandler(run('sh "${CLAUDE_PLUGIN_ROOT}/run.sh"'), { 'run.sh': script('hook.a') }),
  'hook-relative': withHandler(run('sh run.sh'), { 'run.sh': script('hook.a') }),
  'hook-missing-script': withHandler(run('sh "${extensionPath}/gone.sh"')),
  'hook-no-execute-bit': withHandler(run('"${extensionPath}/run.sh"'), { 'run.sh': script('hook.a') }),
  'hook-direct': withHandler(run('"${extensionPath}/run.sh"'), {
    'run.sh': executable(script('hook.a').replace('NAME', 'hook-direct')),
  }),

  server: withServer(server()),
  'server-root': withServer({ command: 'sh', args: ['${extensionPath}/run.sh'] }, { 'run.sh': script('server.s') }),
  'server-cwd': withServer(
    { command: 'sh', args: ['run.sh'], cwd: '${extensionPath}' },
    { 'run.sh': script('server.s') },
  ),
  'server-relative': withServer({ command: 'sh', args: ['./run.sh'] }, { 'run.sh': script('server.s') }),
  'server-no-command': withServer({ args: [] }),
};
