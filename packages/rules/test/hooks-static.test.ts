import assert from 'node:assert/strict';
import { test } from 'node:test';
import { executable } from '@plugproof/testkit';
import { findingsOf } from '@plugproof/testkit/rules';
import { platformRules } from '../src/compatibility/static.ts';
import { hooksRules } from '../src/hooks/index.ts';
import { manifestRules } from '../src/manifest/index.ts';
import { CLAUDE, CODEX, claudePlugin, codexPlugin, ROOT, server, skill } from './examples/kinds/files.ts';

const HOOKS = 'hooks/hooks.json';
const gemini = { 'gemini-extension.json': { name: 'notes', version: '1.2.0' } };
const both = { ...claudePlugin, [CODEX]: claudePlugin[CLAUDE] };
const hook = (event, handler, matcher) => ({
  [HOOKS]: { hooks: { [event]: [{ matcher, hooks: [{ type: 'command', command: 'true', ...handler }] }] } },
});

const groups = (...matchers) => ({
  [HOOKS]: {
    hooks: { PreToolUse: matchers.map((matcher) => ({ matcher, hooks: [{ type: 'command', command: 'true' }] })) },
  },
});

/** Each row is some files, and then every finding that they give, as `NAME SEVERITY`. */
async function holds(rows) {
  for (const [files, ...expected] of rows) {
    const findings = await findingsOf([...manifestRules, ...hooksRules, ...platformRules], files);
    const found = findings.map(({ rule, severity }) => `${rule.split('/')[1]} ${severity}`);
    assert.deepEqual(found, expected, JSON.stringify([files, findings.map(({ message }) => message)]));
  }
}

const matching = (base, event, matchers, ...expected) =>
  matchers.map((matcher) => [{ ...base, ...hook(event, {}, matcher) }, ...expected]);

test('a matcher is dead only when no tool could have its name', () =>
  holds([
    ...matching(claudePlugin, 'PreToolUse', [
      '',
      '*',
      'Bash ',
      'Edit, Bash',
      'Edit | Bash',
      'Bash(.*)',
      'Bash*',
      'Bas.',
    ]),
    ...matching(claudePlugin, 'PreToolUse', ['NewTool', 'Task(Create|Next)', 'Bash(?!Output)', '.*write.*', 'Bash ?']),
    ...matching(claudePlugin, 'PreToolUse', ['mcp__a__b', 'mcp__a__.*', 'mcp__a__(b|c)', 'Bash|bash', '[^ ]{1,9}']),
    ...matching(claudePlugin, 'PreToolUse', ['Bash|run_shell_command', 'apply_patch', 'a == "b" || c']),
    ...matching(claudePlugin, 'SessionStart', ['bash']),
    ...matching(
      claudePlugin,
      'PreToolUse',
      [
        'Bash(git *)',
        'Bash(git:*)',
        'Bash\\(git .*\\)',
        'Bash:git',
        'Edit(src/.*)|Write(.env)',
        'bash',
        '^(edit|write)$',
      ],
      'dead-matcher error',
    ),
    ...matching(
      claudePlugin,
      'PostToolUse',
      ['Edit Bash', 'tool == "Bash"', '.*\\.py$', 'mcp__memory', 'mcp__brave-search__', 'web_fetch'],
      'dead-matcher error',
    ),
    ...matching(
      claudePlugin,
      'PreToolUse',
      ['Edit|bash', 'Edit|Bash(git *)', 'run_shell_command'],
      'dead-matcher warning',
    ),
    [
      { ...claudePlugin, ...groups('Write(docs/**)', 'Edit(*.ts)', '*.py') },
      'invalid-hook error',
      'invalid-hook error',
    ],
    [{ ...claudePlugin, ...groups('Bash(git *)', 'Bash(npm *)') }, 'dead-matcher error'],
    [
      {
        ...claudePlugin,
        ...skill('', `name: notes\ndescription: A.\nhooks: ${JSON.stringify(groups('bash')[HOOKS].hooks)}`),
      },
      'dead-matcher error',
    ],
    ...matching(codexPlugin, 'PreToolUse', ['Read', 'Edit|Write', 'apply_patch']),
    ...matching(codexPlugin, 'PreToolUse', ['Edit, Write'], 'dead-matcher error'),
    ...matching(gemini, 'BeforeTool', ['write', 'run_shell_command|Bash', 'mcp_a_b\\.c']),
    ...matching(gemini, 'BeforeTool', ['Bash'], 'dead-matcher warning'),
    ...matching(gemini, 'BeforeTool', ['ReadFile', 'run_shell_command(git)'], 'dead-matcher error'),
    ...matching(both, 'PreToolUse', ['Edit, Write'], 'dead-matcher warning'),
  ]));

test('a time-out is judged in the unit of each host that reads it', () =>
  holds([
    ...[10, 600, 1800, 86400].map((timeout) => [{ ...both, ...hook('Stop', { timeout }) }]),
    [{ ...both, ...hook('Stop', { timeout: 5000 }) }, 'timeout-unit warning'],
    [{ ...gemini, ...hook('BeforeTool', { timeout: 10 }) }, 'timeout-unit error'],
    [{ ...gemini, ...hook('BeforeTool', { timeout: 5000 }) }],
    [{ ...gemini, ...claudePlugin, ...hook('SessionStart', { timeout: 5000 }) }],
  ]));

test("another host's event is an error, unless that host reads the file too", () =>
  holds([
    [{ ...claudePlugin, ...hook('BeforeTool') }, 'invalid-hook error'],
    [{ ...codexPlugin, ...hook('afterFileEdit') }, 'invalid-hook error'],
    [{ ...claudePlugin, ...gemini, ...hook('BeforeTool') }, 'invalid-hook warning'],
    [{ ...claudePlugin, ...hook('SomeNewEvent') }, 'invalid-hook warning'],
  ]));

test("a path on the author's machine", () => {
  const running = (command, more) => ({ ...claudePlugin, ...hook('Stop', { command, ...more }) });
  return holds([
    [running('/usr/bin/env node -v')],
    [running('echo /home/ada/notes')],
    [running('/home/ada/bin/notes || notes')],
    [running('[ -x /opt/homebrew/bin/jq ] && /opt/homebrew/bin/jq .')],
    [running('python3 /Users/ada/notes/a.py'), 'local-path error'],
    [running('C:\\Users\\ada\\node.exe -v'), 'local-path error'],
    [running('/home/ada/bin/node', { args: ['-v'] }), 'local-path error'],
    [running('/opt/homebrew/bin/node -v'), 'local-path warning'],
    [{ ...running(`"${ROOT}/a.py"`), 'a.py': executable('#!/Users/ada/venv/bin/python\n') }, 'local-path error'],
  ]);
});

test('the scripts that a skill runs', () => {
  const saying = (text, more) => [{ ...claudePlugin, 'skills/notes/scripts/a.py': '', ...skill(text), ...more }];
  const block = (line) => `\`\`\`bash\n${line}\n\`\`\``;
  return holds([
    saying(block('python3 scripts/a.py\npython3 scripts/of-the-project.py')),
    saying(block(`python3 ${ROOT}/tools/<name>.py\n# python3 ${ROOT}/../b.py`)),
    saying(block(`[ -f ${ROOT}/../b.py ] && python3 ${ROOT}/../b.py`)),
    saying(`\`\`\`json\n{ "command": "bash ${ROOT}/../b.sh" }\n\`\`\`\nSee \`${ROOT}/tools/b.py\`.`),
    saying(block(`sh ${ROOT}/tools/script-name.sh\nsh ${ROOT}/path/to/a.sh\nsh ${ROOT}/tools/your_check.sh`)),
    saying(block('python3 .claude/skills/other/scripts/a.py')),
    saying('!`python3 ${CLAUDE_SKILL_DIR}/scripts/a.py`'),
    [...saying(block(`python3 ${ROOT}/tools/b.py\npython3 ${ROOT}/tools/c.py`)), 'missing-script warning'],
    [...saying(`!\`python3 ${ROOT}/tools/b.py\``), 'missing-file error'],
    [...saying(`!\`python3 ${ROOT}/skills/b.py\``), 'missing-file error'],
    [...saying('!`${CLAUDE_SKILL_DIR}/scripts/a.py`'), 'not-executable error'],
    saying(`Beside plugin.json: \`sh ${ROOT}/tools/b.sh\``),
    [...saying(block('python3 scripts/a.py'), { '.gitignore': 'scripts\n' }), 'missing-script error'],
    [...saying(block('python3 ${CLAUDE_SKILL_DIR}/../../../b.py')), 'script-outside error'],
    [...saying('Run `python3 ~/.claude/skills/notes/scripts/a.py`.'), 'project-path warning'],
    [...saying('```!\npython3 scripts/a.py\n```'), 'project-path error'],
    saying('```\n!`git status`\n```\n```markdown\nDate: !`date`\n```\nNever `!`a``.'),
    [...saying(`\`\`\`md\n---\nname: a\n---\n!\`sh ${ROOT}/a.sh\`\n!\`b\`\n\`\`\``), 'shell-in-example warning'],
    [...saying('````md\n```!\nnpm test\n```\n````'), 'shell-in-example warning'],
  ]);
});

test('names and commands that some platform lacks', () => {
  const having = (...paths) => ({ ...claudePlugin, ...Object.fromEntries(paths.map((path) => [path, ''])) });
  const cmd = server({ command: 'cmd.exe', args: ['/c', 'notes'] });
  return holds([
    [having('console.md', 'a/auxiliary/com10.txt', 'a b/c', 'Docs/a', 'docs/b')],
    [having('a?.md', 'b:c/d', 'b:c/e'), 'windows-name warning'],
    ...['docs/aux.c', 'NUL', 'a./b', 'a '].map((path) => [having(path), 'windows-name warning']),
    [having('Docs/a', 'docs/A', 'caf\u00e9', 'cafe\u0301'), 'case-collision warning'],
    [{ ...claudePlugin, ...cmd }, 'windows-only warning'],
    [{ ...claudePlugin, ...hook('Stop', { command: 'cmd /c echo' }) }, 'windows-only warning'],
    [cmd],
  ]);
});
