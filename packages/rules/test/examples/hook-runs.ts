import { gate } from '@plugproof/api';
import { folder, needs } from '@plugproof/testkit';
import { needsLinux } from '@plugproof/testkit/packages';
import { targetsOf } from '@plugproof/testkit/rules';
import { applyRules } from '../../src/apply.ts';
import { claudePlugin, ROOT, server, showFiles } from './kinds/files.ts';
import { part } from './kinds/show.ts';

const SANDBOX = { ...needs('strace'), ...needsLinux };
const findingsIn = async (files) => (await gate({ cwd: folder({ ...claudePlugin, ...files }) })).findings;

/** An example that `gate` is run on. A side is the shell script of a plugin's one hook. */
function inHook(event, fails, passes, handler = {}) {
  const hooks = [{ type: 'command', command: `bash "${ROOT}/hook.sh"`, ...handler }];
  const files = { 'hooks/hooks.json': { hooks: { [event]: [{ hooks }] } }, '.gitattributes': '* text eol=lf\n' };
  const limit = handler.timeout ? `, with a time-out of ${handler.timeout} s` : '';
  const side = (script) => ({
    parts: [part(`A ${event} hook${limit}`, script, 'sh')],
    findings: () => findingsIn({ ...files, 'hook.sh': `${script}\n` }),
  });
  return { failing: side(fails), passing: side(passes), needs: SANDBOX };
}

/** An example whose sides are the matcher of a hook that does nothing. */
function withMatcher(event, fails, passes) {
  const side = (matcher) => {
    const files = {
      'hooks/hooks.json': { hooks: { [event]: [{ matcher, hooks: [{ type: 'command', command: 'true' }] }] } },
    };
    return { parts: showFiles(files), findings: () => findingsIn(files) };
  };
  return { failing: side(fails), passing: side(passes), needs: SANDBOX };
}

/** An example whose sides are the tools of an agent, in a plugin whose server lists `add_note`. */
function inAgent(fails, passes) {
  const side = (tools) => {
    const agent = { 'agents/scribe.md': `---\ndescription: Takes notes.\ntools: ${tools}\n---\n` };
    return {
      parts: showFiles(agent),
      async findings(rule) {
        const [{ target }] = await targetsOf({ ...claudePlugin, ...server({ command: 'notes' }), ...agent });
        const facts = { target, server: target.servers[0], probe: { tools: [{ name: 'add_note' }] } };
        return applyRules([rule], facts, { path: '.' });
      },
    };
  };
  return { failing: side(fails), passing: side(passes) };
}

const prints = (output) => `echo '${JSON.stringify(output)}'`;
const context = { additionalContext: 'There are 3 notes.' };
const addsContext = prints({ hookSpecificOutput: { hookEventName: 'SessionStart', ...context } });
const refuses = (code) => `if grep -q 'rm -rf'; then\n  echo 'Blocked: rm -rf' >&2\n  exit ${code}\nfi`;
const blocks = prints({ decision: 'block', reason: 'Run the tests.' });
const approves = prints({ hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } });

export const hookRuns = {
  crashed: inHook(
    'SessionStart',
    'if [ -f NOTES.md ]; then\n  cat NOTES.md',
    'if [ -f NOTES.md ]; then\n  cat NOTES.md\nfi',
  ),
  'timed-out': inHook('SessionStart', 'sleep 5', 'true', { timeout: 0.2 }),
  'rejected-output': inHook('SessionStart', prints({ hookSpecificOutput: context }), addsContext),
  'ignored-output': inHook('SessionStart', prints(context), addsContext),
  'ineffective-block': inHook('PreToolUse', refuses(1), refuses(2)),
  'error-exit': inHook('SessionStart', 'grep TODO README.md', 'grep TODO README.md || true'),
  'stop-loop': inHook('Stop', blocks, `grep -q '"stop_hook_active": *true' && exit 0\n${blocks}`),
  'space-in-path': inHook('SessionStart', 'cd $CLAUDE_PLUGIN_ROOT', 'cd "$CLAUDE_PLUGIN_ROOT"'),
  'never-fires': withMatcher('SessionStart', 'init', 'startup'),
  'assumed-program': inHook('SessionStart', 'jq -r .source', 'command -v jq >/dev/null || exit 0\njq -r .source'),
  'wrong-tool-name': inAgent('Read, mcp__notes__add_note', 'Read, mcp__plugin_notes_notes__add_note'),
};

export const hookSecurity = {
  'hook-approves-all': inHook('PreToolUse', approves, `grep -q '"command": *"npm test"' || exit 0\n${approves}`),
};
