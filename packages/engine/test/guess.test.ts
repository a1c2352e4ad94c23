import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { AS_DECLARED, flagsOf } from '../src/workloads/server/guess/guess.ts';
import { NO_HINTS, readHints } from '../src/workloads/server/guess/hints.ts';
import { mostTelling } from '../src/workloads/server/guess/outcome.ts';
import { nextGuesses } from '../src/workloads/server/guess/rank.ts';
import { madeUpArguments, madeUpValue } from '../src/workloads/server/guess/values.ts';

const TEXT = 'plugproof-placeholder';
const DSN = 'postgresql://placeholder:placeholder@placeholder.invalid/placeholder';
const token = (prefix) => `${prefix}placeholder####${'0'.repeat(25)}`;
const KEY = `${TEXT}-####`;
const withoutMarker = (value) => value.replace(/(?<=placeholder-?)[1-9]\d{3}/, '####');

describe('a made-up value', () => {
  for (const [name, clues, expected] of [
    ['TIDES_API_KEY', {}, KEY],
    ['BOT_TOKEN', { example: 'xoxb-your-bot-token' }, token('xoxb-')],
    ['--api-key', { example: 'sk_test_...' }, token('sk_test_')],
    ['API_KEY', { example: 'your_api_key' }, KEY],
    ['API_KEY', { example: 'h4Rb0ur9Q7x2LmZ' }, KEY],
    ['API_KEY', { complaint: 'The key must start with "td_".' }, token('td_')],
    ['API_KEY', { complaint: 'API_KEY must be 32 hex characters' }, '0'.repeat(32)],
    ['MODE', { complaint: "Invalid enum value. Expected 'neap' | 'spring'" }, 'neap'],
    ['API_KEY', { complaint: 'Invalid format. Expected td_* (secret key).' }, token('td_')],
    ['API_TOKEN', { example: 'td.st.xxx' }, token('td.st.')],
    ['SPEC', { complaint: 'Use one of: --spec, --inline' }, TEXT],
    ['mode', { complaint: "invalid choice: 'x' (choose from sse, stdio)" }, 'stdio'],
    ['TIDES', { complaint: 'TIDES: Invalid url' }, 'https://placeholder.invalid'],
    ['DATABASE_URL', {}, DSN],
    ['MONGODB_URI', {}, DSN.replace('postgresql', 'mongodb')],
    ['API_URL', { example: 'https://tides.example.com/api/v4' }, 'https://placeholder.invalid/api/v4'],
    [
      '',
      { example: 'mysql://root:hunter2@localhost:3306/db' },
      'mysql://placeholder:placeholder@placeholder.invalid/db',
    ],
    ['DB_HOST', { example: '127.0.0.1' }, 'placeholder.invalid'],
    ['DB_PORT', { example: '5432' }, '5432'],
    ['DB_PORT', { example: '<port>' }, '8080'],
    ['USER_EMAIL', {}, 'placeholder@placeholder.invalid'],
    ['', { example: '/Users/you/Desktop' }, '/tmp'],
    ['CREDENTIALS', { example: 'C:\\keys\\oauth.json' }, '/tmp/placeholder.json'],
    ['<vault-directory>', {}, '/tmp'],
  ])
    test(`for ${name} ${JSON.stringify(clues)}`, () => assert.equal(withoutMarker(madeUpValue(name, clues)), expected));

  test('differs from key to key', () => assert.notEqual(madeUpValue('API_KEY'), madeUpValue('API_SECRET')));

  test('replaces only the values among documented arguments', () => {
    const shown = ['start', '--key=YOUR-KEY', '--token', 'abc', '--tools', 'a,b', '--stdio', '<database-url>'];
    assert.deepEqual(madeUpArguments(shown).map(withoutMarker), [
      'start',
      `--key=${TEXT}`,
      '--token',
      KEY,
      '--tools',
      'a,b',
      '--stdio',
      DSN,
    ]);
  });
});

function hintsIn(texts, servers = []) {
  const files = {
    files: Object.entries(texts).map(([path, text]) => ({ path, size: text.length })),
    list: () => Object.keys(texts),
    resolve: (path) => path,
    entry: (path) => (path in texts ? {} : undefined),
    read: (path) => Buffer.from(texts[path]),
  };
  const packageJson = { name: '@sea/tides', bin: { tides: 'cli.js', 'tides-mcp': 'mcp.js' } };
  return readHints({ files, servers, packageJson }, { name: 'tides', format: 'npm' });
}
const fenced = (text) => ({ 'README.md': `# Tides\r\n\r\n\`\`\`\r\n${text.replaceAll('\n', '\r\n')}\r\n\`\`\`\r\n` });
const recipesOf = ({ recipes }) => recipes.map(({ args, env }) => ({ args, env }));

describe('a recipe', () => {
  const expected = { args: ['start'], env: { TIDES_KEY: 'td_x' } };
  for (const [style, text] of Object.entries({
    JSON: '{"mcpServers": {"t": {"command": "npx", "args": ["-y", "@sea/tides@latest", "start"], "env": {"TIDES_KEY": "td_x"}}}}',
    'a JSONC fragment':
      '"t": { // yours\n"env": {"TIDES_KEY": "td_x",},\n"command": "cmd",\n"args": ["/c", "npx", "@sea/tides",\n// "--debug",\n"start"],\n...',
    TOML: '[mcp_servers.t]\ncommand = "npx"\nargs = ["-y", "@sea/tides", "start"]\n[mcp_servers.t.env]\nTIDES_KEY = "td_x"',
    YAML: 'command: npx\nargs:\n  - -y\n  - "@sea/tides"\n  - start\nenv:\n  TIDES_KEY: td_x',
    'a command list': '{"command": ["bunx", "@sea/tides", "start"], "environment": {"TIDES_KEY": "td_x"}}',
    'a checkout': '{"command": "node", "args": ["/path/to/dist/index.js", "start"], "env": {"TIDES_KEY": "td_x"}}',
    'mcp add': 'claude mcp add --transport stdio tides \\\n  -e TIDES_KEY="td_x" -- npx -y @sea/tides start',
    'add-json': `claude mcp add-json t '{"command":"npx","args":["@sea/tides","start"],"env":{"TIDES_KEY":"td_x"}}'`,
    shell: '$ export TIDES_KEY=td_x\n$ npx -y --package @sea/tides -- tides start # and wait',
  }))
    test(`is read from ${style}`, () => assert.deepEqual(recipesOf(hintsIn(fenced(text)))[0], expected));

  test('is not read from Docker, a remote, another package, HTTP or a set-up command', () => {
    const text = `{"command": "docker", "args": ["run", "-e", "A_KEY", "sea/tides", "node", "index.js"]}
      {"command": "npx", "args": ["mcp-remote", "https://tides.invalid/mcp"]}
      claude mcp add --transport http tides https://tides.invalid/mcp
      npx @smithery/cli install @sea/tides --client claude
      npx @sea/tides --transport http
      npx @sea/tides login
      npx @sea/tides --version`;
    assert.deepEqual(hintsIn(fenced(text)).recipes, []);
  });

  test('is read from manifests and from the other entries of the package', () => {
    const launch = {
      kind: 'stdio',
      command: 'npx',
      args: ['@sea/tides', 'mcp'],
      env: { A_KEY: '<env:A_KEY>', DATA_DIR: '<data>' },
    };
    const hints = hintsIn(
      {
        'manifest.json':
          '{"mcp_config": {"command": "node", "args": ["${__dirname}/mcp.js"], "env": {"B_KEY": "${user_config.b}"}}}',
        'smithery.yaml':
          "commandFunction: |-\n  (config) => ({command: 'node', args: ['mcp.js', config.dir], env: {C_KEY: config.key}})",
        'server.json':
          '{"packages": [{"environmentVariables": [{"name": "D_KEY", "isSecret": true}, {"name": "LOG_LEVEL"}]}]}',
      },
      [{ name: 'tides', format: 'claude-code', at: { file: '.mcp.json' }, launch }],
    );
    assert.deepEqual(
      hints.recipes.map(({ from, args, env }) => [from, ...args, ...Object.keys(env)].join(' ')),
      ['.mcp.json mcp A_KEY', 'manifest.json B_KEY', 'smithery.yaml <dir> C_KEY', 'server.json D_KEY'],
    );
  });

  test('has a bounded number of variables', () => {
    const exports = Array.from({ length: 100 }, (_, index) => `export A_${index}=x`).join('\n');
    assert.equal(Object.keys(hintsIn(fenced(`${exports}\nnpx @sea/tides`)).recipes[0].env).length, 40);
  });

  test('never sets what loads code or turns off TLS', () => {
    const text = 'LD_PRELOAD=/x.so NODE_OPTIONS=--require=x NODE_TLS_REJECT_UNAUTHORIZED=0 A_KEY=k npx @sea/tides';
    assert.deepEqual(recipesOf(hintsIn(fenced(text))), [{ args: [], env: { A_KEY: 'k' } }]);
  });
});

test('the variables of its code are those with no default', () => {
  const code = `const { A_KEY, B_URL = 'x' } = process.env; f(env['C_KEY'] || '', process.env.D_URL ?? 'https://d.invalid')`;
  assert.deepEqual(hintsIn({ 'a.js': code, 'test/a.js': 'env.E_KEY' }).variables.toSorted(), ['A_KEY', 'C_KEY']);
});

test('a start that served nothing does not hide a crash with the key', () => {
  const triedWith = (guess, head, observation, diagnosis) => {
    const exits = [{ exit: { code: 1 }, stderr: { head, tail: '', bytes: 0 } }];
    return { guess, diagnosis, result: { exits, observation: { scorecard: [], ...observation } } };
  };
  const hollow = triedWith(AS_DECLARED, 'TIDES_KEY is not set', { connected: true });
  const withKey = { ...AS_DECLARED, env: { TIDES_KEY: TEXT }, from: ['its output'], demandsMet: 1 };
  const chosenAfter = (said) => mostTelling([hollow, triedWith(withKey, said, {}, { cause: 'start' })]).guess;
  assert.deepEqual(['TypeError: x is not a function', 'Go away'].map(chosenAfter), [withKey, AS_DECLARED]);
});

const guessesAfter = (text, { kind = 'asked', guess = AS_DECLARED, ...room } = {}) =>
  nextGuesses(
    { guess, kind, lines: text.split('\n') },
    { hints: NO_HINTS, bin: 'tides', given: [], madeUp: [], hasArguments: false, ...room },
  ).map((each) => flagsOf(each).map(withoutMarker).join(' '));

describe('the first guess', () => {
  const key = `--env TIDES_KEY=${KEY}`;
  for (const [style, text, expected] of [
    ['plain words', 'Error: TIDES_KEY environment variable is required\nOptional: TIDES_URL', key],
    ['an operand beside an optional key', 'Usage: tides <folder>\nOr: tides --remote [--password <p>]', '--arg /tmp'],
    ['a logged usage line', '[ERROR] SQLite 用法: tides <folder>\n[ERROR] MySQL 用法: tides --iam-auth', '--arg /tmp'],
    ['one word', 'Please set ALMANAC and try again', `--env ALMANAC=${TEXT}`],
    ['zod', 'ZodError: [\n"code": "invalid_type",\n"path": [\n"TIDES_KEY"\n"message": "Required"', key],
    ['zod 4', '✖ Invalid input: expected string, received undefined\n  → at TIDES_KEY', key],
    [
      'envalid',
      ' Missing environment variables:\n    TIDES_KEY: undefined\n    TIDES_PORT: undefined',
      `${key} --env TIDES_PORT=8080`,
    ],
    ['a usage text', 'Usage: tides\nEnvironment variables:\n  TIDES_KEY  your key\n  TIDES_LOG  where to log', key],
    [
      'a complaint above a usage text',
      'No token; pass TIDES_KEY.\nUsage: tides\n  --token <t>  Required for some\n  MOON_API_KEY  for search',
      key,
    ],
    ['commander', "error: required option '--api-key <key>' not specified", `--arg=--api-key --arg ${KEY}`],
    ['commander, for an operand', "error: missing required argument 'directory'", '--arg /tmp'],
    ['yargs', 'Missing required arguments: dsn, port', `--arg=--dsn --arg ${DSN} --arg=--port --arg 8080`],
    ['cobra', 'Error: required flag(s) "token" not set', `--arg=--token --arg ${KEY}`],
    ['a usage line', 'Usage: tides [options] <database-url> [more...]', `--arg ${DSN}`],
    [
      'commands',
      'Usage: tides [command]\nCommands:\n  run <job>  run a job\n  mcp [options]  MCP server and tools',
      '--arg mcp',
    ],
    ['no command, to Typer', "Usage: tides [OPTIONS] COMMAND\nTry 'tides --help' for help.", '--arg=--help'],
    ['Typer commands', '╭─ Commands ─╮\n│ sse    Serve SSE │\n│ stdio  Serve MCP │', '--arg stdio'],
    ['yargs commands', 'Commands:\n  tides print  Print\n  tides serve  Start it', '--arg serve'],
    [
      'cobra commands',
      'Available Commands:\n  http        Start the MCP server on HTTP\n  stdio       Start stdio server',
      '--arg stdio',
    ],
  ])
    test(`after ${style}`, () => assert.equal(guessesAfter(text)[0], expected));

  test('takes the form of a key from the first example that shows one', () => {
    const hints = hintsIn(fenced('A_KEY=<yours> npx @sea/tides\nA_KEY=td_123 npx @sea/tides'));
    assert.equal(guessesAfter('A_KEY is required', { hints })[0], `--env A_KEY=${token('td_')}`);
  });

  test('selects stdio for a server that listens', () => {
    const readme = { file: 'README.md', lines: ['Use `--transport stdio` with a desktop client.'] };
    assert.equal(
      guessesAfter('', { kind: 'listens', hints: { ...NO_HINTS, readme } })[0],
      '--arg=--transport --arg stdio',
    );
    assert.equal(guessesAfter('', { kind: 'listens' })[0], '--arg=--stdio');
  });

  test('is another bin for a command-line tool, but not for one that crashed', () => {
    const hints = hintsIn({});
    assert.deepEqual(guessesAfter('Usage: tides [options]', { hints }), ['--bin tides-mcp']);
    assert.deepEqual(guessesAfter('TypeError: x is not a function', { hints, kind: 'broke' }), []);
  });

  test('adds no argument to a declared command, and replaces no real value', () => {
    const room = { bin: undefined, given: ['A_KEY'], hints: hintsIn(fenced('A_KEY=a B_KEY=b npx @sea/tides start')) };
    assert.deepEqual([...new Set(guessesAfter('Usage: tides <dir>\nA_KEY is required', room))], [`--env B_KEY=${KEY}`]);
  });
});
