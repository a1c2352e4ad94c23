import { HOSTS } from '@plugproof/manifest-schema/internal';
import { defineRule } from '../../rule.ts';
import { diagnose } from './diagnose.ts';
import { unheededRefusal } from './guards.ts';
import { endOf, hostOf, nameOf, placeOf, wordsOf } from './words.ts';

export const crashed = defineRule({
  id: 'hooks/crashed',
  severity: 'error',
  needs: ['target', 'hookRun'],
  summary: 'A hook crashes',
  why: 'Started as its host starts it, from what ships, it dies of a syntax error, a missing file or module, or an exception. It is a warning when the hook hides that behind exit code 0.',
  fix: 'Mend what its error output says.',
  *check(facts) {
    const { cause, firing } = diagnose(facts) ?? {};
    if (!firing || cause === 'lack' || cause === 'timeout') return;
    const [name, detail] = [nameOf(facts.hookRun), wordsOf(firing)];
    // One broken script that serves several events says the same thing each time.
    const hit = { at: placeOf(facts.hookRun), detail, key: detail[0]?.replace(/^\S*sh: (?:line )?|\d+/g, '') };
    if (cause === 'bash-under-sh') {
      const fix = 'Put it in a script that starts with #!/usr/bin/env bash, and run that directly or with bash.';
      yield { ...hit, message: `${name} is written for bash, but sh runs it`, fix };
    } else if (cause === 'hidden-crash') {
      yield { ...hit, severity: 'warning', message: `${name} failed, though it exited with code 0` };
    } else {
      yield { ...hit, message: `${name} crashed: it ${endOf(firing)}` };
    }
  },
});

export const timedOut = defineRule({
  id: 'hooks/timed-out',
  severity: 'error',
  needs: ['target', 'hookRun'],
  summary: 'A hook outlasts its time-out',
  why: 'The host waits that long each time, then ends the hook and drops its answer. Only time that the hook spent waiting counts, so a slow machine does not cause this.',
  fix: 'Make it quicker, raise its "timeout", or move the slow part into the background.',
  *check(facts) {
    const { hookRun } = facts;
    if (diagnose(facts)?.cause !== 'timeout') return;
    const message = `${nameOf(hookRun)} was still running after its time-out of ${(hookRun.timeoutMs ?? 0) / 1000} s`;
    yield { at: placeOf(hookRun), message };
  },
});

export const errorExit = defineRule({
  id: 'hooks/error-exit',
  severity: 'warning',
  needs: ['target', 'hookRun'],
  summary: 'A hook exits with an error on an ordinary event',
  why: 'The host shows the user a hook error each time. Often the last command is a test, such as grep, that found nothing.',
  fix: 'Exit with code 0 when there is nothing to do. To tell the user something, print {"systemMessage": "…"}.',
  *check(facts) {
    const { hookRun } = facts;
    const firing = hookRun.firings.find(({ trial, reading }) => trial === 'ordinary' && reading.errorExit);
    if (!firing || hookRun.background || diagnose(facts) || unheededRefusal(facts)) return;
    const message = `${nameOf(hookRun)} ${endOf(firing)}, which the host reports as an error`;
    yield { at: placeOf(hookRun), message, detail: wordsOf(firing), key: hookRun.hook.command?.value };
  },
});

export const spaceInPath = defineRule({
  id: 'hooks/space-in-path',
  severity: 'warning',
  needs: ['hookRun'],
  summary: "A hook fails when the plugin's path has a space",
  why: "Hosts install plugins under the user's home, whose path often has one. The hook was run again under a plain path, and judged there.",
  fix: 'Quote every path in shell scripts. In Node, use fileURLToPath(import.meta.url), and not its pathname.',
  *check({ hookRun }) {
    if (!hookRun.withSpace) return;
    const message = `${nameOf(hookRun)} fails when the plugin's path has a space`;
    yield { at: placeOf(hookRun), message, detail: hookRun.withSpace, key: 'space' };
  },
});

export const rejectedOutput = defineRule({
  id: 'hooks/rejected-output',
  severity: 'error',
  needs: ['target', 'hookRun'],
  summary: 'The host rejects what a hook prints',
  why: 'The host reports the hook as failed, and acts on none of its answer.',
  fix: "Print one JSON object with the event's own keys, or nothing.",
  *check(facts) {
    const { hookRun } = facts;
    const firing = hookRun.firings.find(({ reading }) => reading.rejected);
    if (!firing || hookRun.background || diagnose(facts) || unheededRefusal(facts)?.firing === firing) return;
    const { rejected } = firing.reading;
    const message = `${hostOf(hookRun)} rejects the answer of ${nameOf(hookRun)}: ${rejected}`;
    yield {
      at: placeOf(hookRun),
      message,
      key: `${hookRun.hook.command?.value} ${rejected?.replace(hookRun.hook.event, '')}`,
    };
  },
});

export const ignoredOutput = defineRule({
  id: 'hooks/ignored-output',
  severity: 'warning',
  needs: ['target', 'hookRun'],
  summary: 'The host passes over what a hook prints',
  why: 'The hook means to add context or give a decision, and the host says nothing when it does not take it.',
  fix: 'Print nothing on stdout but one JSON object, with such keys inside "hookSpecificOutput". Log to stderr.',
  *check(facts) {
    const { hookRun } = facts;
    const firing = hookRun.firings.find(({ reading }) => reading.ignored);
    if (!firing || diagnose(facts) || unheededRefusal(facts)?.firing === firing) return;
    const { ignored } = firing.reading;
    const message = `${hostOf(hookRun)} does not act on the answer of ${nameOf(hookRun)}: ${ignored}`;
    yield { at: placeOf(hookRun), message, key: `${hookRun.hook.command?.value} ${ignored}` };
  },
});

export const neverFires = defineRule({
  id: 'hooks/never-fires',
  severity: 'warning',
  needs: ['hookRun'],
  summary: "A hook's matcher selects none of its event's kinds",
  why: 'The host loads the hook without a word, and never runs it. Its answers are not judged.',
  fix: 'Use a value that the event has, or move the hook to the event that has this one.',
  *check({ hookRun }) {
    const { hook, host, firings } = hookRun;
    if (firings[0]?.trial !== 'impossible') return;
    const [field, ...values] = HOSTS[host].hooks?.events[hook.event]?.matches ?? [];
    const message = `${nameOf(hookRun)} never runs: its matcher is held against "${field}", which is one of ${values.join(', ')}`;
    yield { at: hook.matcher?.at, message };
  },
});
