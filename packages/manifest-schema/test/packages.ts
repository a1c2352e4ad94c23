import { stringify } from 'smol-toml';
import { CLAUDE, CODEX, events } from './differential/parts.ts';

/** Sound packages that together use every format. `text` is put wherever an author's own words reach a server. */
export function soundPackages(text = 'plain') {
  const about = { name: 'notes', version: '1.0.0', description: 'Takes notes' };
  const local = (root, variable, more) => ({
    command: 'node',
    args: [`${root}/s.js`, text, `--a=${text}${variable}`],
    env: { A: `${variable}${text}`, B: text },
    ...more,
  });
  const remote = (variable, more) => ({
    url: `https://example.com/${text}`,
    headers: { A: `${text} ${variable}` },
    ...more,
  });
  const both = (root, variable, type) => ({ s: local(root, variable), r: remote(variable, { type }) });
  const option = { type: 'string', title: 'T', description: 'D' };
  const entry = { name: 'notes', source: './', version: '1.0.0', skills: ['./skills/one'] };
  const hooks = { hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'true' }] }] } };
  const shared = {
    's.js': '',
    'skills/one/SKILL.md': {
      name: 'one',
      description: 'Does a thing.',
      license: 'MIT',
      compatibility: 'Any',
      metadata: { a: 'b' },
      'allowed-tools': 'Read',
    },
    'README.md': '# notes\n',
  };
  const inputs = {
    transport: { type: 'stdio' },
    packageArguments: [
      { type: 'positional', value: text },
      { type: 'named', name: '--dir', value: `${text}{dir}`, variables: { dir: { isRequired: true } } },
      { type: 'named', name: '--mode', default: text, choices: [text], format: 'string' },
    ],
    environmentVariables: [{ name: 'API_KEY', isRequired: true, isSecret: true }],
  };
  const registry = {
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    ...about,
    name: 'com.example/notes',
    repository: { url: 'https://github.com/example/notes', source: 'github' },
    packages: [
      { registryType: 'npm', identifier: 'notes', version: '1.0.0', ...inputs },
      { registryType: 'pypi', identifier: 'notes', version: '1.0.0', ...inputs },
      {
        registryType: 'oci',
        identifier: 'docker.io/example/notes:1.0.0',
        runtimeArguments: [
          { type: 'named', name: '-e', value: `B=${text}{b}`, variables: { b: { isRequired: true } } },
        ],
        ...inputs,
      },
    ],
    remotes: [
      { type: 'sse', url: 'https://example.com/{id}', variables: { id: {} }, headers: [{ name: 'A', value: text }] },
    ],
  };
  const packages = {
    codex: {
      [CODEX]: {
        ...about,
        skills: './skills',
        apps: './.app.json',
        interface: { logo: './s.js', defaultPrompt: ['x'] },
      },
      '.mcp.json': {
        mcpServers: {
          s: local('.', '', { cwd: '.', env_vars: ['C'] }),
          r: { url: `https://example.com/${text}`, http_headers: { A: text }, bearer_token_env_var: 'TOKEN' },
        },
      },
      'commands/c.md': { description: 'Does it.' },
      '.app.json': { apps: { a: { id: 'connector' } } },
      'hooks/hooks.json': hooks,
      '.agents/plugins/marketplace.json': {
        name: 'm',
        plugins: [{ ...entry, source: { source: 'local', path: './' }, policy: { installation: 'AVAILABLE' } }],
      },
    },
    'claude-code': {
      [CLAUDE]: {
        ...about,
        author: { name: 'A' },
        commands: { c: { content: 'x' } },
        hooks: events({ type: 'command', command: 'true' }),
        mcpServers: both('${CLAUDE_PLUGIN_ROOT}', `\${user_config.k}\${user_config.l}\${V:-${text}}`, 'http'),
        userConfig: { k: { ...option, default: text }, l: { ...option, multiple: true, default: ['a'] } },
        lspServers: { go: { command: 'gopls', extensionToLanguage: { '.go': 'go' } } },
      },
      '.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'O' }, plugins: [{ ...entry, strict: true }] },
      'package.json': { ...about, private: true },
      'agents/a.md': { name: 'a', description: 'Helps.', tools: ['Read'] },
      'CHANGELOG.md': '## 1.0.0\n',
    },
    cursor: {
      '.cursor-plugin/plugin.json': { ...about, variables: { type: 'object', properties: { V: { default: text } } } },
      '.cursor-plugin/marketplace.json': {
        name: 'm',
        owner: { name: 'O' },
        plugins: [{ name: 'notes', source: './' }],
      },
      'mcp.json': {
        mcpServers: { ...both('${CURSOR_PLUGIN_ROOT}', '${V}'), line: { command: `npx a@1.0.0 ${text}` } },
      },
      'hooks/hooks.json': { version: 1, hooks: { stop: [{ command: 'true' }] } },
    },
    gemini: {
      'gemini-extension.json': { ...about, contextFileName: 'README.md', mcpServers: both('${extensionPath}', '${V}') },
      'hooks/hooks.json': hooks,
    },
    'agent-plugin': {
      'plugin.json': {
        $schema: 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json',
        ...about,
        extensions: { 'com.openai': { hooks } },
      },
      'mcp.json': {
        $schema: 'https://agent-plugins.org/schemas/1.0.0/mcp.schema.json',
        mcpServers: {
          s: local('${PLUGIN_ROOT}', '${PLUGIN_DATA}', { type: 'stdio', cwd: '${PLUGIN_DATA}/a' }),
          r: remote('', { type: 'streamable-http' }),
        },
      },
    },
    mcpb: {
      'manifest.json': {
        manifest_version: '0.3',
        ...about,
        author: { name: 'A' },
        server: {
          type: 'node',
          entry_point: 's.js',
          mcp_config: local('${__dirname}', '${user_config.k}${user_config.l}'),
        },
        user_config: { k: { ...option, default: `\${HOME}/${text}` }, l: { ...option, required: true } },
        tools: [{ name: 'note' }],
        compatibility: { platforms: ['darwin', 'linux', 'win32'] },
      },
    },
    npm: {
      'package.json': {
        ...about,
        mcpName: registry.name,
        type: 'module',
        license: 'MIT',
        bin: { notes: 's.js' },
        main: 's.js',
        exports: { '.': './s.js' },
        files: ['s.js'],
        keywords: ['mcp'],
        engines: { node: '>=20' },
        repository: { type: 'git', url: 'git+https://github.com/example/notes.git' },
        scripts: { postinstall: 'node s.js' },
        dependencies: { zod: '^3.0.0' },
      },
      'package-lock.json': {
        ...about,
        lockfileVersion: 3,
        packages: { '': about, 'node_modules/zod': { version: '3.0.0' } },
      },
      's.js': "#!/usr/bin/env node\nimport 'zod';\n",
      'server.json': registry,
    },
    'server-json': { 'server.json': registry },
    python: {
      'pyproject.toml': {
        project: { ...about, readme: 'README.md', dependencies: ['mcp>=1'], scripts: { notes: 'a:b' } },
      },
      'uv.lock': { package: [{ ...about, source: { editable: '.' } }] },
      'README.md': `mcp-name: ${registry.name}\n`,
      'server.json': registry,
    },
    'client-config': {
      '.mcp.json': { mcpServers: both('.', '${V}', 'http') },
      '.cursor/mcp.json': { mcpServers: both('${workspaceFolder}', '${env:V}') },
      '.vscode/mcp.json': { servers: both('${workspaceFolder}', '${input:v}', 'http'), inputs: [{ id: 'v' }] },
      '.gemini/settings.json': { mcpServers: { s: local('.', '${V}', { cwd: '.' }) } },
      '.codex/config.toml': { mcp_servers: { s: local('.', '', { env_vars: ['V'] }) } },
      'cline_mcp_settings.json': { mcpServers: both('.', '${env:V}', 'sse') },
      'claude_desktop_config.json': { mcpServers: { s: local('.', '') } },
    },
  };
  return Object.fromEntries(Object.entries(packages).map(([format, files]) => [format, { ...shared, ...files }]));
}

/** The files as they are saved: a value becomes frontmatter, TOML or JSON, by the name of its file. */
export const saved = (files) =>
  Object.fromEntries(Object.entries(files).map(([file, value]) => [file, textOf(file, value)]));

function textOf(file, value) {
  if (typeof value === 'string') return value;
  const json = JSON.stringify(value) ?? '';
  if (!/^\{/.test(json)) return json;
  // TOML has no null, so one becomes a date, which JSON lacks.
  if (/\.(?:toml|lock)$/.test(file)) return stringify(JSON.parse(json, (_, inner) => inner ?? new Date(0)));
  const lines = Object.entries(JSON.parse(json)).map(([key, inner]) => `${key}: ${JSON.stringify(inner)}\n`);
  return file.endsWith('.md') ? `---\n${lines.join('')}---\nBody.\n` : json;
}
