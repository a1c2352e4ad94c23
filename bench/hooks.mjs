// A plugin with ten hooks, half in Node and half in shell, against the same ten commands run bare.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CLI } from '../scripts/shell.mjs';
import { compare } from './measure.mjs';

const EVENTS = [
  ...['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PermissionRequest', 'PostToolUse'],
  ...['Notification', 'SubagentStop', 'PreCompact', 'Stop', 'SessionEnd'],
];
const ALLOWANCE_MS = 100;

/** Gives the cells of a row: the work, our figures and the baseline's. */
export function measureHooks(rounds = 21) {
  const cwd = mkdtempSync('/tmp/hooks-');
  const commands = EVENTS.map((_, index) =>
    index % 2 === 0 ? 'node "${CLAUDE_PLUGIN_ROOT}/hook.mjs"' : 'bash "${CLAUDE_PLUGIN_ROOT}/hook.sh"',
  );
  const groups = EVENTS.map((event, index) => [event, [{ hooks: [{ type: 'command', command: commands[index] }] }]]);
  const files = {
    '.claude-plugin/plugin.json': JSON.stringify({ name: 'bench', version: '1.0.0' }),
    'hooks/hooks.json': JSON.stringify({ hooks: Object.fromEntries(groups) }),
    'hook.mjs': "import { readFileSync } from 'node:fs';\nJSON.parse(readFileSync(0, 'utf8'));\n",
    'hook.sh': 'grep -q session_id\n',
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const bare = commands.map((command) => `echo '{"session_id":"1"}' | sh -c '${command}'`).join(' && ');
  const [ours, own] = compare(
    [
      {
        name: 'gate',
        argv: ['node', CLI, 'gate', '--format', 'json'],
        cwd,
        expect: /(?:"outcome": "ran"[\s\S]*?){10}/,
      },
      { name: 'bare', argv: ['sh', '-c', `export CLAUDE_PLUGIN_ROOT=${cwd}; ${bare}`] },
    ],
    rounds,
  );
  const name = `their own ${own.ms.toFixed(0)} ms, and ${ALLOWANCE_MS} ms each`;
  return ['`gate` of a plugin with ten hooks', ours, { name, ms: own.ms + EVENTS.length * ALLOWANCE_MS }];
}
