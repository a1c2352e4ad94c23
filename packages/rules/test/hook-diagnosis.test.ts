import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOSTS } from '@plugproof/manifest-schema/internal';
import { targetsOf } from '@plugproof/testkit/rules';
import { diagnose } from '../src/hooks/live/diagnose.ts';
import { claudePlugin, hook } from './examples/kinds/files.ts';

const [{ target }] = await targetsOf({
  ...claudePlugin,
  ...hook('node "${PLUGIN_ROOT}/absent.js"; python3 "${CLAUDE_PLUGIN_ROOT}/a.py" --chek'),
  'scripts/check.sh': '',
  'core/rules.py': '',
  'README.md': 'First run `pip install requests`.\n',
});

const python = (error) =>
  `Traceback (most recent call last):\n  File "<package>/a.py", line 1, in <module>\n    run()\n${error}\n`;
const node = (error) => `${error}\n    at main (<package>/a.js:3:9)\n\nNode.js v20.20.2\n`;
const offline = { network: [{ host: 'api.invalid', port: 443, allowed: false }], programs: [] };
const unprepared = { code: 'needs-network', reason: 'it may rest on the SessionStart hook' };

/** Exit code, stderr, the cause or what is lacking, and what else is known. */
const CASES = [
  [1, node('TypeError: x is not a function'), 'crash'],
  [1, python("NameError: name 'x' is not defined"), 'crash'],
  [2, "python3: can't open file '<package>/a.py': [Errno 2] No such file or directory", 'crash'],
  [2, '<package>/a.sh: line 9: syntax error: unexpected end of file', 'crash'],
  [126, '/bin/sh: 1: <package>/a.sh: Permission denied', 'crash'],
  [127, '/bin/sh: 1: ./scripts/check.sh: not found', 'crash'],
  [127, '/bin/sh: 1: check.sh: not found', 'crash'],
  [127, 'bash: /scripts/check.sh: No such file or directory', 'crash'],
  [1, '/bin/bash: line 1: CLAUDE_PROJECT_DIR: unbound variable', 'crash'],
  [1, node("Error: Cannot find module 'zod'"), 'crash'],
  [1, node("Error: Cannot find module '/absent.js'"), 'crash'],
  [1, python("ModuleNotFoundError: No module named 'core'"), 'crash'],
  [1, python("ModuleNotFoundError: No module named 'yaml'"), 'crash'],
  [null, '', 'crash'],
  [2, 'usage: a.py [-h]\na.py: error: unrecognized arguments: --chek', 'crash'],
  [255, 'Execution of <package>/a.pl aborted due to compilation errors.', 'crash'],
  [1, "<package>/a.rb:1:in `<main>': undefined local variable or method `x' (NameError)", 'crash'],
  [1, 'TypeError: null is not an object\n\nBun v1.2.0 (Linux x64)', 'crash'],
  [0, '<package>/a.sh: 3: [[: not found', 'bash-under-sh'],
  [2, '<package>/a.sh: 2: set: Illegal option -o pipefail', 'bash-under-sh'],
  [0, python('ZeroDivisionError: division by zero'), 'hidden-crash'],

  [127, '/bin/sh: 1: bun: not found', 'needs-program'],
  [2, "Can't locate JSON.pm in @INC (you may need to install the JSON module)", 'needs-program'],
  [1, "kernel_require.rb:85:in `require': cannot load such file -- toml (LoadError)", 'needs-program'],
  [1, "mkdir: cannot create directory '<package>/node_modules/.cache': Read-only file system", 'hooks-not-run'],
  [0, '<package>/a.sh: line 4: jq: command not found', 'needs-program'],
  [127, "/usr/bin/env: 'uv': No such file or directory", 'needs-program'],
  [1, node('Error: spawn claude ENOENT'), 'needs-program'],
  [2, 'jq is required; please install it', 'needs-program'],
  [1, python("ModuleNotFoundError: No module named 'requests'"), 'needs-program'],
  [1, node('Error [ERR_UNKNOWN_BUILTIN_MODULE]: No such built-in module: node:sqlite'), 'needs-program'],
  [1, python("KeyError: 'NOTES_API_KEY'"), 'needs-configuration'],
  [1, 'NOTES_TOKEN is not set', 'needs-configuration'],
  [1, node("Error: ENOENT: no such file or directory, open '~/.notes/config.json'"), 'needs-configuration'],
  [2, "python3: can't open file '~/.notes/a.py': [Errno 2] No such file or directory", 'needs-configuration'],
  [127, '/bin/sh: 1: ./gradlew: not found', 'needs-configuration'],
  [1, node('TypeError: fetch failed'), 'needs-network', { behaviour: offline }],
  [7, '', 'needs-network', { behaviour: offline }],
  [1, node("Error: Cannot find module 'zod'"), 'needs-network', { unprepared }],
  [2, '<package>/a.sh: line 9: syntax error: unexpected end of file', 'crash', { unprepared }],
  [1, python("KeyError: 'query'"), 'hooks-not-run', { tool: { name: 'mcp__db__find', madeUp: true } }],
  [1, python("KeyError: 'query'"), 'hooks-not-run', { host: 'cursor' }],
  [null, '', 'timeout', { ending: 'timed-out' }],
  [null, '', 'needs-network', { ending: 'timed-out', behaviour: offline }],
  [null, '', 'hooks-not-run', { ending: 'unfinished' }],

  [2, 'Permission denied: .env is protected', undefined],
  [2, 'Set TASK_STATE to done before you stop.', undefined],
  [2, 'The tests fail:\npytest: error: unrecognized arguments: --cov', undefined],
  [2, 'A test is required before you stop.', undefined],
  [2, 'The tests fail:\nSyntaxError: Unexpected token\n    at <project>/src/a.js:1:1', undefined],
  [1, 'Remember to update the changelog.', undefined],
  [0, 'bun is not installed, so nothing is formatted', undefined],
  [0, '', undefined, { behaviour: offline }],
];

test("a hook's own fault is told from what the sandbox lacks, and from an exit that it means", () => {
  const diagnosed = CASES.map(([code, stderr, , { host = 'claude-code', behaviour, unprepared, ...more } = {}]) => {
    const answer = { code, stdout: '', stderr };
    const firing = {
      trial: 'ordinary',
      ending: 'exited',
      ...answer,
      reading: HOSTS[host].hooks.read('Stop', answer),
      ...more,
    };
    const found = diagnose({
      target,
      behaviour,
      hookRun: { hook: target.hooks[0], host, firings: [firing], madeUp: [], unprepared },
    });
    return [stderr, found?.lack?.code ?? found?.cause];
  });
  assert.deepEqual(
    diagnosed,
    CASES.map(([, stderr, cause]) => [stderr, cause]),
  );
});
