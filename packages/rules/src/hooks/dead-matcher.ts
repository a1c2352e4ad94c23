import { type HostId, truncate } from '@plugproof/core';
import type { Hook } from '@plugproof/manifest-schema';
import { executedHooks, HOOK_VOCABULARY } from '@plugproof/manifest-schema/internal';
import { defineRule, type Hit } from '../rule.ts';
import { foldAlike } from './fold.ts';
import { type DeadChoice, readMatcher } from './matchers.ts';

const LONGEST_MATCHER = 2000;

export const deadMatcher = defineRule({
  id: 'hooks/dead-matcher',
  severity: 'error',
  summary: "A hook's matcher can match no tool",
  why: "A matcher is compared with the tool's name alone, in exact letter case. The host loads the hook without a word and never runs it, so a guard guards nothing. A name that is merely unknown passes, since a newer host or another plugin may have it.",
  fix: 'Name the tool, and look at its arguments in the hook.',
  needs: ['target'],
  check({ target }) {
    // The handlers of a group share its matcher.
    const hooks = executedHooks(target).filter(({ matcher }) => matcher && matcher.value.length <= LONGEST_MATCHER);
    const groups = new Map(hooks.map((hook) => [JSON.stringify(hook.matcher), hook]));
    return foldAlike([...groups.values()].flatMap(judge));
  },
});

const CAUSES: Readonly<Record<DeadChoice['cause'], string>> = {
  arguments: "a matcher sees only the tool's name, and not its arguments",
  characters: "it needs a character that no tool's name has",
  case: 'names are compared exactly',
  server: "it is compared with a tool's whole name, and not with its server's",
  foreign: 'that is the name of a tool in another host',
};

function judge({ event, matcher, hosts }: Hook): Hit[] {
  if (!matcher) return [];
  const readings = hosts.flatMap((host) => {
    const vocabulary = HOOK_VOCABULARY[host];
    return vocabulary?.toolEvents.includes(event) ? [{ host, ...readMatcher(matcher.value, vocabulary) }] : [];
  });
  const lost = readings.flatMap(({ host, choices, dead }) => {
    const whole = dead.length === choices.length;
    // A list that serves several hosts has each one's spelling.
    const listed = new Set(choices);
    const isCovered = ({ cause, meant }: DeadChoice) => cause === 'foreign' || (meant && listed.has(meant));
    const first = whole ? dead[0] : dead.find((choice) => !isCovered(choice));
    return first ? [{ host, whole, ...first }] : [];
  });
  const [first] = lost;
  if (!first) return [];
  const { choice, cause, meant, whole } = first;
  const never = lost.length === readings.length && lost.every((one) => one.whole && one.cause !== 'foreign');
  const subject = `the matcher "${truncate(matcher.value, 60)}"`;
  const affected = lost.map(({ host }) => host);
  return [
    {
      message: `${whole ? subject : `"${truncate(choice, 60)}" in ${subject}`} matches no tool: ${CAUSES[cause]}`,
      at: matcher.at,
      key: `${matcher.at.file} ${cause}`,
      hosts: affected,
      severity: never ? 'error' : 'warning',
      effect: never ? 'skip' : undefined,
      fix: fixFor(cause, meant, affected),
    },
  ];
}

function fixFor(cause: DeadChoice['cause'], meant: string | undefined, [host]: readonly HostId[]): string {
  const example = host && HOOK_VOCABULARY[host]?.tools[0];
  if (!meant) return `Name this host's tools, such as "${example}", joined by | with no spaces.`;
  if (cause !== 'arguments') return `Write "${meant}".`;
  return `Write "${meant}", and look at the arguments in the hook. Claude Code also takes a filter in the handler's "if".`;
}
