import { claudePlugin, inFiles, ROOT, skill } from './kinds/files.ts';

const hook = (event, handler, matcher) => ({
  'hooks/hooks.json': { hooks: { [event]: [{ matcher, hooks: [{ type: 'command', command: 'true', ...handler }] }] } },
});
const script = { 'scripts/list.py': 'print("notes")\n' };
const inPlugin = (fails, passes) => inFiles({ ...claudePlugin, ...script }, fails, passes);
const running = (path) => skill(`Run \`python3 "${path}"\`.`);

export const hooks = {
  'dead-matcher': inPlugin(hook('PreToolUse', {}, 'Bash(git *)'), hook('PreToolUse', { if: 'Bash(git *)' }, 'Bash')),
  'timeout-unit': inPlugin(hook('Stop', { timeout: 10000 }), hook('Stop', { timeout: 10 })),
  'local-path': inPlugin(
    hook('Stop', { command: `/Users/ada/venv/bin/python3 "${ROOT}/scripts/list.py"` }),
    hook('Stop', { command: `python3 "${ROOT}/scripts/list.py"` }),
  ),
  'missing-script': inPlugin(running(`${ROOT}/tools/list.py`), running(`${ROOT}/scripts/list.py`)),
  'script-outside': inPlugin(running(`${ROOT}/../shared/list.py`), running(`${ROOT}/scripts/list.py`)),
  'project-path': inPlugin(
    skill('The notes: !`python3 scripts/list.py`'),
    skill(`The notes: !\`python3 "${ROOT}/scripts/list.py"\``),
  ),
  'shell-in-example': inPlugin(
    skill('To show the tests, a command can hold `` !`npm test` ``.'),
    skill('To show the tests, a command can hold `` \\!`npm test` ``.'),
  ),
};
