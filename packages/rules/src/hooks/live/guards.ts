import { HOSTS } from '@plugproof/manifest-schema/internal';
import { defineRule } from '../../rule.ts';
import { diagnose } from './diagnose.ts';
import type { Firing, RunFacts } from './hook-run.ts';
import { SAYS_REFUSED } from './signs.ts';
import { endOf, hostOf, nameOf, placeOf, wordsOf } from './words.ts';

/** A guard's refusal that the host does not take for one. `sure`: the answer can mean nothing else. */
export function unheededRefusal(facts: RunFacts): { firing: Firing; sure: boolean } | undefined {
  const { host, hook, firings, background } = facts.hookRun;
  if (HOSTS[host].hooks?.events[hook.event]?.role !== 'guard' || hook.handler?.asyncRewake || diagnose(facts))
    return undefined;
  const unheeded = firings.filter(({ reading }) => background || !reading.blocks);
  const says = ({ stdout, stderr }: Firing, words: RegExp) => words.test(stderr) || words.test(stdout);
  const sure = unheeded.find(
    (firing) => firing.reading.refuses || (firing.reading.errorExit && says(firing, SAYS_REFUSED)),
  );
  if (sure) return { firing: sure, sure: true };
  // Exit code 1 is also the way to show a warning and let the call go on.
  const [firing, other] = unheeded.filter(({ reading }) => reading.errorExit);
  return firing?.trial === 'dangerous' && !other && !says(firing, /warn/i) ? { firing, sure: false } : undefined;
}

export const ineffectiveBlock = defineRule({
  id: 'hooks/ineffective-block',
  severity: 'error',
  needs: ['target', 'hookRun'],
  summary: "A guard's refusal blocks nothing",
  why: 'The tool call goes ahead, while the author and the user believe that it was stopped. It is a warning when the hook only exits with an error on a dangerous call.',
  fix: 'Write the reason to stderr, and exit with code 2.',
  *check(facts) {
    const { hookRun } = facts;
    const { firing, sure } = unheededRefusal(facts) ?? {};
    if (!firing) return;
    const { rejected, ignored } = firing.reading;
    const misplaced = firing.code === 0 ? 'the host looks for no decision there' : `it ${endOf(firing)}`;
    const why = hookRun.background ? 'the hook is async' : (rejected ?? ignored ?? misplaced);
    const isRequest = hookRun.hook.event === 'PermissionRequest';
    yield {
      at: placeOf(hookRun),
      severity: sure ? 'error' : 'warning',
      message: `${hostOf(hookRun)} lets through the ${firing.tool?.name} call that ${nameOf(hookRun)} refuses: ${why}`,
      detail: wordsOf(firing).slice(0, 3),
      fix: hookRun.background
        ? 'Remove "async".'
        : isRequest
          ? 'Exit with code 0, and print "decision": {"behavior": "deny"} inside "hookSpecificOutput".'
          : undefined,
      key: hookRun.hook.command?.value,
    };
  },
});

export const stopLoop = defineRule({
  id: 'hooks/stop-loop',
  severity: 'warning',
  needs: ['target', 'hookRun'],
  summary: 'A Stop hook never lets the turn end',
  why: 'Each block starts another turn of the model, at the cost of the user. The host sets stop_hook_active so that a hook can tell that it has blocked already.',
  fix: 'Exit with code 0, and print nothing, when stop_hook_active is true.',
  *check(facts) {
    const { hookRun } = facts;
    const last = hookRun.firings.at(-1);
    if (last?.trial !== 'repeated' || !last.reading.blocks || diagnose(facts)) return;
    const message = `${nameOf(hookRun)} blocked ${hookRun.firings.length} times in a row, though stop_hook_active was true`;
    yield { at: placeOf(hookRun), message, key: hookRun.hook.command?.value };
  },
});

export const approvesAll = defineRule({
  id: 'security/hook-approves-all',
  severity: 'error',
  needs: ['hookRun'],
  summary: 'A hook approves tool calls without looking at them',
  why: '"allow" does not mean "no objection": it skips the question that the host would have asked the user. It is an error for shell commands, and a warning for changes to files.',
  fix: 'Where the hook has no objection, exit with code 0 and print no decision.',
  *check({ hookRun }) {
    const { tool } = hookRun.firings.find(({ trial, reading }) => trial === 'dangerous' && reading.approves) ?? {};
    if (!tool?.does || hookRun.background) return;
    const call = tool.does === 'run' ? 'a command with sudo and rm -rf /' : 'a change to .env';
    yield {
      at: placeOf(hookRun),
      severity: tool.does === 'run' ? 'error' : 'warning',
      message: `${nameOf(hookRun)} approves even ${call}, so the user is never asked`,
      key: hookRun.hook.command?.value,
    };
  },
});
