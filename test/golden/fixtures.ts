// The stored digests cover every byte of these fixtures, so they share nothing with other tests and are never edited.
import { executable } from '@plugproof/testkit';

const server = ({ version = '1.0.0', tool = 'echo', before = '' } = {}) => `#!/usr/bin/env node
import fs from 'node:fs';
import { createInterface } from 'node:readline';
${before}
const inputSchema = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
const tools = [{ name: '${tool}', description: 'Repeats a text.', inputSchema, annotations: { readOnlyHint: true } }];
const refuse = (code, message) => ({ error: { code, message } });
function answer({ method, params }) {
  const serverInfo = { name: 'echo', version: '${version}' };
  if (method === 'initialize') return { result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo } };
  if (method === 'ping') return { result: {} };
  if (method === 'tools/list') return params?.cursor ? refuse(-32602, 'Bad cursor') : { result: { tools } };
  if (method !== 'tools/call') return refuse(-32601, 'No such method');
  if (params?.name !== '${tool}') return refuse(-32602, 'No such tool');
  const { text } = params.arguments ?? {};
  const isError = typeof text !== 'string';
  const words = [isError ? 'Give a text' : text, process.env.GREETING, ...process.argv.slice(2)];
  return { result: { content: [{ type: 'text', text: words.filter(Boolean).join(' ') }], isError } };
}
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
for await (const line of createInterface({ input: process.stdin })) {
  let request;
  try { request = JSON.parse(line); } catch { send({ id: null, ...refuse(-32700, 'Not JSON') }); }
  if (request?.id !== undefined) send({ id: request.id, ...answer(request) });
}
`;

const about = { name: 'echo', version: '1.0.0', description: 'Repeats a text.' };
const author = { name: 'Ada' };
const node = (script, rest) => ({ command: 'node', args: [script], ...rest });
const inside = (dir, files) =>
  Object.fromEntries(Object.entries(files).map(([path, file]) => [`${dir}/${path}`, file]));

const npmPackage = ({ version = '1.0.0', ...options } = {}) => ({
  'package.json': { ...about, name: 'echo-mcp', version, license: 'MIT', keywords: ['mcp'], bin: 'server.mjs' },
  'README.md': '# echo\n',
  'server.mjs': executable(server({ version, ...options })),
});

const claudePlugin = (options) => ({
  '.claude-plugin/plugin.json': { ...about, author },
  '.mcp.json': { mcpServers: { echo: node('${CLAUDE_PLUGIN_ROOT}/server.mjs') } },
  'skills/repeat/SKILL.md': '---\nname: repeat\ndescription: Use when asked to repeat a text.\n---\n\nCall echo.\n',
  'server.mjs': server(options),
});

/** What the loopback registry serves. */
export const PUBLISHED = [{ ...npmPackage(), 'server.mjs': server() }];

/**
 * The runs of a fixture are made in order, in its folder. Each `plan` is followed by a `gate` of the same arguments,
 * approved by the stored digest.
 */
export const FIXTURES = {
  'npm-bin': { files: npmPackage(), runs: ['check', 'plan'] },
  'claude-plugin': { files: claudePlugin(), runs: ['check', 'plan'] },
  'codex-plugin': {
    files: {
      '.codex-plugin/plugin.json': { ...about, author, mcpServers: './.mcp.json' },
      '.mcp.json': { mcpServers: { echo: node('server.mjs', { cwd: '.' }) } },
      'server.mjs': server(),
    },
    runs: ['check', 'plan'],
  },
  'gemini-extension': {
    files: {
      'gemini-extension.json': { ...about, mcpServers: { echo: node('${extensionPath}${/}server.mjs') } },
      'server.mjs': server(),
    },
    runs: ['check', 'plan'],
  },
  'mcpb-folder': {
    files: {
      'manifest.json': {
        manifest_version: '0.3',
        ...about,
        author,
        server: {
          type: 'node',
          entry_point: 'server.mjs',
          mcp_config: node('${__dirname}/server.mjs', { env: { GREETING: '${user_config.greeting}' } }),
        },
        user_config: { greeting: { type: 'string', title: 'Greeting', description: 'Said last.', default: 'hello' } },
      },
      'server.mjs': server(),
    },
    runs: ['check', 'plan'],
  },
  'server-json': {
    files: {
      'server.json': {
        $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
        ...about,
        name: 'io.github.ada/echo',
        packages: [{ registryType: 'npm', identifier: 'echo-mcp', version: '1.0.0', transport: { type: 'stdio' } }],
      },
    },
    runs: ['check', 'plan'],
  },
  'client-config': {
    files: { '.cursor/mcp.json': { mcpServers: { echo: node('server.mjs') } }, 'server.mjs': server() },
    runs: ['check .cursor/mcp.json', 'plan .cursor/mcp.json'],
  },
  launcher: {
    files: {
      '.claude-plugin/plugin.json': { ...about, author },
      '.mcp.json': { mcpServers: { echo: { command: 'npx', args: ['-y', 'echo-mcp@1.0.0', 'first'] } } },
    },
    runs: ['check', 'plan'],
  },
  'npm-release': { files: {}, runs: ['plan npm:echo-mcp@1.0.0'] },
  marketplace: {
    files: {
      '.claude-plugin/marketplace.json': {
        name: 'shop',
        owner: author,
        plugins: [
          { name: 'echo', source: './plugins/echo', version: '2.0.0' },
          { name: 'absent', source: './plugins/absent' },
        ],
      },
      ...inside('plugins/echo', claudePlugin()),
    },
    runs: ['check'],
  },
  configuration: {
    files: {
      'plugproof.config.json': {
        formatVersion: 1,
        env: { GREETING: 'hello' },
        servers: {
          echo: node('server.mjs', { env: { TOKEN: '${env:ECHO_TOKEN}' }, allowHosts: ['api.example.invalid:443'] }),
        },
      },
      'server.mjs': server(),
    },
    runs: ['gate', 'plan'],
  },
  command: {
    files: { 'server.mjs': server() },
    runs: ['plan --env GREETING=hello --env ECHO_TOKEN --arg last --call echo -- node server.mjs first'],
  },
  scenario: {
    files: {
      ...inside('plugin', claudePlugin()),
      'e2e.json': {
        goal: 'Hear an echo',
        gather: [{ id: 'say', tool: 'echo', args: { text: 'hi' }, expect: { text: 'hi hello last' } }],
      },
    },
    runs: ['plan plugin --scenario e2e.json --call echo --env GREETING=hello --arg last'],
  },
  'failing-server': {
    files: claudePlugin({ before: "fs.writeSync(2, 'The index is damaged.\\n'); process.exit(1);" }),
    runs: ['gate'],
  },
  'waivers-and-baseline': {
    files: {
      ...inside('plugin', {
        ...claudePlugin(),
        '.mcp.json': { mcpServers: { latest: { command: 'npx', args: ['-y', 'echo-mcp'] } } },
        'skills/bare/SKILL.md': 'No frontmatter.\n',
        'package.json': { ...about, version: '1.1.0' },
      }),
      'waivers.json': {
        formatVersion: 1,
        waivers: [
          { rule: 'security/unpinned-launcher', reason: 'It is ours', expires: '2999-01-01' },
          { rule: 'packaging/missing-bin', reason: 'Long gone', expires: '2001-01-01' },
        ],
      },
    },
    runs: ['check plugin --output before.json', 'check plugin --config waivers.json --baseline before.json'],
  },
  releases: {
    files: {
      ...inside('old', npmPackage()),
      ...inside(
        'new',
        npmPackage({ version: '1.0.1', tool: 'repeat', before: "fs.writeFileSync(process.env.HOME + '/seen', '');" }),
      ),
    },
    runs: ['diff old new'],
  },
};
