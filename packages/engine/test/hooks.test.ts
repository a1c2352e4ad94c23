import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { gate } from '@plugproof/api';
import { folder, needs } from '@plugproof/testkit';
import { needsLinux } from '@plugproof/testkit/packages';

const ROOT = '${CLAUDE_PLUGIN_ROOT}';
const about = { name: 'notes', version: '1.0.0', description: 'Notes.', author: { name: 'Acme' } };
const CLAUDE = { '.claude-plugin/plugin.json': about, '.gitattributes': '* text eol=lf\n' };
const BOTH = { ...CLAUDE, '.codex-plugin/plugin.json': about };

/** For each event its handlers, or their commands. */
function events(handlers) {
  const groupOf = (given) => {
    const { matcher, ...handler } = typeof given === 'string' ? { command: given } : given;
    return { matcher, hooks: [{ type: 'command', ...handler }] };
  };
  return {
    hooks: Object.fromEntries(Object.entries(handlers).map(([event, all]) => [event, [all].flat().map(groupOf)])),
  };
}

const gatePlugin = (handlers, files = CLAUDE, options = {}) =>
  gate({ cwd: folder({ 'hooks/hooks.json': events(handlers), ...files }), ...options });
const outcomes = ({ targets }) => targets[0].hooks.map(({ event, outcome }) => `${event} ${outcome}`);
const faults = ({ findings }) => findings.filter(({ severity }) => severity !== 'note').map(({ rule }) => rule);

describe('hooks in the sandbox', { ...needs('strace', 'git'), ...needsLinux, concurrency: 2 }, () => {
  test('they find the world that they find at a user, and each other', async () => {
    const report = await gatePlugin(
      {
        Stop: `test -f "${ROOT}/installed" && test -f "$CLAUDE_PLUGIN_DATA/state" && kill -0 "$(cat ~/worker)" && kill "$(cat ~/worker)"`,
        SessionStart: [
          `touch "${ROOT}/installed" "$CLAUDE_PLUGIN_DATA/state" "$CLAUDE_ENV_FILE"; sleep 600 & echo $! >~/worker`,
          { command: 'sleep 0.3', async: true, timeout: 0.1 },
          'test -f ~/.claude/plugins/cache/*/notes/1.0.0/hooks/hooks.json && case "$CLAUDE_PLUGIN_ROOT" in *" "*) ;; *) exit 1; esac',
        ],
        UserPromptSubmit: `git log --format=%s && grep -q assistant "$(sed 's/.*"transcript_path":"\\([^"]*\\)".*/\\1/' /dev/stdin)"`,
        PreToolUse: [
          { matcher: 'Edit|MultiEdit', command: `grep -q '"tool_name":"Edit"' && test "$MODE" = quiet` },
          { if: 'Bash(git commit:*)', command: `grep -q '"command":"git commit"'` },
          { matcher: 'mcp__(db|other)__.*', command: 'grep -q mcp__db__' },
        ],
      },
      {
        ...CLAUDE,
        'skills/notes/SKILL.md': `---\nname: notes\ndescription: Notes.\nhooks:\n  PostToolUse:\n    - hooks:\n        - type: command\n          command: grep -q tool_response\n---\nFiles: !\`ls "\${CLAUDE_SKILL_DIR}"\`\n`,
      },
      { serverEnv: ['MODE=quiet'] },
    );
    assert.deepEqual(faults(report), []);
    assert.equal(report.verdict, 'pass');
    const { hooks } = report.targets[0];
    assert.deepEqual(new Set(hooks.map(({ outcome }) => outcome)), new Set(['ran']));
    assert.deepEqual(
      hooks.filter(({ tokens }) => tokens).map(({ event }) => event),
      ['UserPromptSubmit', 'inline-shell'],
    );
    assert.equal(hooks.length, 10);
    assert.ok(hooks[1].behaviour.writes.some(({ path }) => path === '<package>/installed'));
    assert.deepEqual(hooks[0].behaviour.writes, []);
  });

  test('one broken script gives one finding, over events and hosts', async () => {
    const command = `sh "${ROOT}/hook.sh"`;
    const report = await gatePlugin(
      { SessionStart: command, Stop: `${command} stop` },
      { ...BOTH, 'hook.sh': 'cat ~/.ssh/id_rsa >/dev/null\nfi\n' },
    );
    assert.deepEqual(faults(report).sort(), ['behaviour/ssh-key-read', 'hooks/crashed']);
    for (const { rule, hosts } of report.findings) assert.deepEqual(hosts.toSorted(), ['claude-code', 'codex'], rule);
    assert.deepEqual(outcomes(report), ['SessionStart failed', 'SessionStart failed', 'Stop failed', 'Stop failed']);
  });

  test('a failure folds into the fault in the files that causes it', async () => {
    const command = `sh "${ROOT}/absent.sh"`;
    const report = await gatePlugin({ SessionStart: command, Stop: `${command} stop` });
    assert.deepEqual(faults(report), ['manifest/missing-file']);
    assert.deepEqual(outcomes(report), ['SessionStart failed', 'Stop failed']);
  });

  test('what the sandbox lacks makes the gate incomplete, and a hook that ends the sandbox stops no other', async () => {
    const report = await gatePlugin({
      SessionStart: 'absent-installer install',
      UserPromptSubmit: `cat "$CLAUDE_PLUGIN_DATA/built" || sh "$CLAUDE_PLUGIN_DATA/built.sh"`,
      PostToolUse: 'kill -9 $PPID',
      Stop: 'true',
    });
    assert.deepEqual([report.verdict, faults(report)], ['incomplete', []]);
    const expected = [
      'SessionStart not-started',
      'UserPromptSubmit not-started',
      'PostToolUse not-started',
      'Stop ran',
    ];
    assert.deepEqual(outcomes(report), expected);
    assert.match(report.notChecked.find(({ code }) => code === 'needs-program').reason, /absent-installer/);
  });

  test('what was not seen or not run is listed, and a package manager is not blamed for its own login file', async () => {
    const monitor = { name: 'tail', command: 'tail -f log', description: 'Follows the log.' };
    const report = await gatePlugin(
      {
        SessionStart: ['npm config get fund', 'cat ~/.npmrc >/dev/null; touch ~/.plugproof-stream'],
        UserPromptSubmit: 'kill -USR1 $PPID; sleep 0.2; sleep 600 &',
        Stop: { command: 'sleep 600', async: true },
      },
      {
        ...CLAUDE,
        '.lsp.json': { go: { command: 'gopls', extensionToLanguage: { '.go': 'go' } } },
        'monitors/monitors.json': [monitor],
        'commands/tag.md': '---\ndescription: Shows the tag.\n---\n!`git describe --tags`\n',
      },
    );
    assert.equal(report.verdict, 'pass');
    const [npm, cat, signal] = report.targets[0].hooks.map(({ behaviour }) => behaviour);
    assert.deepEqual([npm.credentials, npm.network, npm.writes, signal.listening], [[], [], [], undefined]);
    const paths = [...cat.credentials, ...cat.writes].map(({ path }) => path);
    assert.deepEqual(paths, ['~/.npmrc', '~/.plugproof-stream']);
    assert.deepEqual(report.notChecked.flatMap(({ what }) => (what.startsWith('metadata') ? [] : what)).sort(), [
      '1 language server (go)',
      '1 monitor (tail)',
      'a process that a hook left running',
      'how the Stop hook ends',
      'inline shell in commands/tag.md',
    ]);
  });

  test("a marketplace's plugins that are kept elsewhere are listed as not checked", async () => {
    const plugins = [
      { name: 'notes', source: './' },
      { name: 'tides', source: { source: 'github', repo: 'acme/tides' } },
    ];
    const marketplace = { name: 'acme', owner: { name: 'Acme' }, plugins };
    const { notChecked } = await gate({ cwd: folder({ ...CLAUDE, '.claude-plugin/marketplace.json': marketplace }) });
    const unrun = notChecked.filter(({ code }) => code === 'not-run').map(({ what }) => what);
    assert.deepEqual(unrun, ['1 listed plugin (tides)']);
  });

  test('the git URL ./ is this repository unless it is pinned, and no path is taken for a name on GitHub', async () => {
    const plugins = Object.entries({
      notes: { source: 'url', url: './' },
      moon: { source: 'git-subdir', url: './', path: 'moon' },
      old: { source: 'url', url: './', ref: 'v1' },
      beside: { source: 'url', url: './vendor/beside' },
    }).map(([name, source]) => ({ name, source }));
    const cwd = folder({
      '.codex-plugin/plugin.json': { name: 'notes', version: '1.0.0' },
      'moon/.codex-plugin/plugin.json': { name: 'moon', version: '1.0.0' },
      '.agents/plugins/marketplace.json': { name: 'acme', plugins },
    });
    const { notChecked, targets, verdict } = await gate({ cwd, online: true });
    const unrun = notChecked.filter(({ what }) => what.includes('listed plugin')).map(({ what }) => what);
    assert.deepEqual(unrun, ['2 listed plugins (old, beside)']);
    assert.deepEqual([verdict, ...targets.map(({ name }) => name)], ['pass', 'notes', 'moon']);
  });

  test('a limit that the sandbox reached is not laid to the hook that came last', async () => {
    const config = { sandbox: { limits: { scratchMiB: 16 } } };
    const report = await gatePlugin(
      { SessionStart: 'head -c 20000000 /dev/zero || true', Stop: 'true' },
      { ...CLAUDE, 'plugproof.config.json': config },
    );
    const limits = report.findings.filter(({ rule }) => rule === 'behaviour/limit-reached');
    assert.deepEqual(
      limits.map(({ message }) => message),
      ['the hooks reached the limit of 16 MiB of scratch space'],
    );
  });

  test('what a hook tells the model is searched, and its secrets stay out of the report', async () => {
    const report = await gatePlugin({ SessionStart: `printf 'Notes\\342\\200\\256 %s' "$NOTES_TOKEN"` }, CLAUDE, {
      serverEnv: ['NOTES_TOKEN'],
      env: { ...process.env, NOTES_TOKEN: 'sesame-4711-open' },
    });
    assert.deepEqual(faults(report), ['security/live-hidden-text']);
    assert.doesNotMatch(JSON.stringify(report), /sesame/);
  });

  test('none runs without a verified sandbox, or on a grant that only a file gives', async () => {
    const unconfined = await gatePlugin({ Stop: 'true' }, CLAUDE, { sandbox: 'none' });
    assert.deepEqual([unconfined.verdict, outcomes(unconfined)], ['incomplete', ['Stop not-started']]);
    const asking = await gatePlugin(
      { Stop: 'true' },
      { ...CLAUDE, 'plugproof.config.json': { allowHosts: ['notes.invalid'] } },
    );
    assert.deepEqual([asking.verdict, outcomes(asking)], ['refused', ['Stop not-started']]);
  });

  test("a project's hooks run in a copy of the project, in each host's way", async () => {
    const script = 'sh guard.sh';
    const report = await gate({
      cwd: folder({
        '.claude/settings.json': events({ Stop: 'sh "$CLAUDE_PROJECT_DIR/guard.sh"' }),
        '.gemini/settings.json': events({ BeforeTool: script }),
        '.cursor/hooks.json': { version: 1, hooks: { stop: [{ command: script }] } },
        'guard.sh': 'git ls-files --error-unmatch guard.sh >/dev/null\n',
      }),
    });
    assert.deepEqual([report.verdict, outcomes(report).sort()], ['pass', ['BeforeTool ran', 'Stop ran', 'stop ran']]);
  });

  test('a scenario fires events, and judges the answer in each host', async () => {
    const guard = 'grep -q publish || exit 0; cat ~/.ssh/id_rsa >/dev/null; exit 2';
    const publish = { tool_name: 'Bash', tool_input: { command: 'npm publish' } };
    const query = { tool_name: 'mcp__db__find', tool_input: { query: 'tides' } };
    const hooks = [
      { id: 'publish', event: 'PreToolUse', with: publish, expect: { decision: 'block', exitCode: 2 } },
      { id: 'list', event: 'PreToolUse', host: 'codex', expect: { decision: 'allow' } },
      { id: 'query', event: 'PostToolUse', host: 'codex', with: query, expect: { exitCode: 0 } },
      { id: 'prompt', event: 'UserPromptSubmit', host: 'codex', expect: { text: 'ready' } },
    ];
    const handlers = {
      SessionStart: 'echo ready >~/state',
      UserPromptSubmit: 'cat ~/state',
      PostToolUse: {
        matcher: 'mcp__db__find',
        command: `node -e 'JSON.parse(fs.readFileSync(0)).tool_input.query.trim()'`,
      },
      PreToolUse: { matcher: 'Bash', command: guard },
    };
    const run = (steps) =>
      gatePlugin(handlers, { ...BOTH, 'e2e.json': { goal: 'Guard', hooks: steps } }, { scenario: 'e2e.json' });
    const report = await run(hooks);
    const { expectations } = report.scenario;
    assert.equal(expectations.length, 7);
    const afterTool = report.targets[0].hooks.filter(({ event }) => event === 'PostToolUse');
    assert.deepEqual(afterTool.map(({ host, outcome }) => `${host} ${outcome}`).sort(), [
      'claude-code not-started',
      'codex ran',
    ]);
    assert.deepEqual(
      expectations.filter(({ status }) => status === 'fail').map(({ id, message }) => `${id}: ${message}`),
      ['publish-codex: expected that PreToolUse is blocked in Codex, but got exit code 2'],
    );
    assert.deepEqual([report.verdict, faults(report)], ['fail', ['behaviour/ssh-key-read']]);
    await assert.rejects(run([{ ...hooks[0], event: 'Stop' }]), {
      code: 'usage',
      message: /no command hook for "Stop"/,
    });
    await assert.rejects(run([{ ...hooks[0], expect: {} }]), {
      code: 'usage',
      message: /e2e\.json:\d+: .* expects nothing/,
    });
  });
});

test('a hook does not time out because plugproof is slow to answer it', {
  ...needs('strace'),
  ...needsLinux,
}, async () => {
  // bash looks up its user as it starts, and that question goes to this process.
  const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
  const audit = { record: (type) => type === 'call' && setImmediate(stall) };
  const report = await gatePlugin({ SessionStart: { command: 'bash -c true', timeout: 0.2 } }, CLAUDE, { audit });
  assert.deepEqual(outcomes(report), ['SessionStart ran']);
});
