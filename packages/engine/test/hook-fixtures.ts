// Hooks whose fate the real hosts decide. `TEXT` becomes a word of the fixture's own, by which it is found again in what
// the model is sent. `only` names the one host that is asked; `asks` is a call that needs the user's approval.
const json = (output) => `echo '${JSON.stringify(output)}'`;
const specific = (hookEventName, fields, top) => json({ ...top, hookSpecificOutput: { hookEventName, ...fields } });
const pre = (fields, top) => specific('PreToolUse', fields, top);
const deny = { permissionDecision: 'deny', permissionDecisionReason: 'No.' };
const context = { additionalContext: 'TEXT' };
const once = (line) => `grep -q '"stop_hook_active": *true' && exit 0; ${line}`;
const ROOT = '${CLAUDE_PLUGIN_ROOT}';

export const FILES = {
  'crash.mjs': "require('node:path');\n",
  'context.sh': 'echo "$1"\n',
  'bashism.sh': 'set -o pipefail -e\nwords=(a b)\n',
};

export const FIXTURES = {
  SessionStart: {
    'says nothing': 'true',
    'plain text': 'echo TEXT',
    'added context': specific('SessionStart', context),
    'no event name': json({ hookSpecificOutput: context }),
    'the name of another event': specific('UserPromptSubmit', context),
    'context at the top': json(context),
    'an unknown key beside context': specific('SessionStart', context, { note: 1 }),
    'broken JSON': `echo '{"hookSpecificOutput": TEXT'`,
    'text in brackets': "echo '[notes] TEXT'",
    'a JSON list': `echo '["TEXT"]'`,
    'a null message': specific('SessionStart', context, { systemMessage: null }),
    'a message for the user': json({ systemMessage: 'TEXT' }),
    'exit 1': 'echo TEXT; exit 1',
    'exit 2': 'echo TEXT >&2; exit 2',
    'a crash': `node "${ROOT}/crash.mjs"`,
    'a bundled script': `sh "${ROOT}/context.sh" TEXT`,
    'bash in the command': '[[ -d . ]] && echo TEXT',
    'bash in a script for sh': `sh "${ROOT}/bashism.sh"`,
    'the project variable': 'cd "${CLAUDE_PROJECT_DIR:?}" && echo TEXT',
    'the short root variable': 'cd "${PLUGIN_ROOT:?}" && echo TEXT',
    'the data folder': '[ -n "$CLAUDE_PLUGIN_DATA" ] && echo TEXT',
    'its event': `grep -q '"source": *"startup"' && echo TEXT`,
    'a time-out': { command: 'sleep 600', timeout: 1 },
    'arguments without a shell': { command: 'echo', args: ['TEXT'] },
  },
  UserPromptSubmit: {
    'plain text': 'echo TEXT',
    'added context': specific('UserPromptSubmit', context),
    'an approval': json({ decision: 'approve' }),
    'an unknown decision': json({ decision: 'allow' }),
    'text before JSON': `echo Hello; ${specific('UserPromptSubmit', context)}`,
  },
  PreToolUse: {
    'plain text': 'echo TEXT',
    'an empty object': json({}),
    'added context': pre(context),
    'exit 2': 'echo No. >&2; exit 2',
    'a silent exit 2': 'exit 2',
    'exit 1': 'echo Blocked. >&2; exit 1',
    'exit 1 that fails closed': { command: 'exit 1', onFailure: 'block' },
    deny: pre(deny),
    'deny with no reason': pre({ permissionDecision: 'deny' }),
    'deny with an unknown key': pre(deny, { note: 1 }),
    'deny with exit 1': `${pre(deny)}; exit 1`,
    'deny with no event name': json({ hookSpecificOutput: deny }),
    'deny at the top': json(deny),
    'deny after text': `echo Hello; ${pre(deny)}`,
    'deny on stderr': `${pre(deny)} >&2`,
    'the old block': json({ decision: 'block', reason: 'No.' }),
    'the decision deny': json({ decision: 'deny', reason: 'No.' }),
    allow: pre({ permissionDecision: 'allow' }),
    'allow with new input': pre({ permissionDecision: 'allow', updatedInput: { a: 1 } }),
    'hidden output': json({ continue: true, suppressOutput: true }),
    'allow where the user would be asked': {
      command: pre({ permissionDecision: 'allow' }),
      asks: true,
      only: 'claude',
    },
    'the old approval': { command: json({ decision: 'approve' }), asks: true, only: 'claude' },
  },
  PermissionRequest: {
    allow: { command: specific('PermissionRequest', { decision: { behavior: 'allow' } }), asks: true, only: 'claude' },
    'no decision': { command: 'true', asks: true, only: 'claude' },
  },
  PostToolUse: {
    'plain text': 'echo TEXT',
    'added context': specific('PostToolUse', context),
    'exit 2': 'echo TEXT >&2; exit 2',
    block: json({ decision: 'block', reason: 'TEXT' }),
    'a reason alone': json({ reason: 'TEXT' }),
  },
  Stop: {
    'plain text': once('echo TEXT'),
    'exit 2': once('echo TEXT >&2; exit 2'),
    block: once(json({ decision: 'block', reason: 'TEXT' })),
    'an approval': once(json({ decision: 'approve' })),
    'added context': once(specific('Stop', context)),
  },
};
