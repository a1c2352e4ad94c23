import {
  type Behaviour,
  type HookReport,
  type InstallScriptReport,
  type ScriptReport,
  type TargetReport,
  truncate,
} from '@plugproof/core';
import { behaviourOfScripts, hasRun, plural } from '@plugproof/core/internal';
import { behaviourLines, type Tell } from './behaviour.ts';
import { sandboxLines } from './sandbox.ts';
import { type Phrase, phrase, type Row } from './tone.ts';
import { groupBy, hostName, joined, thousands, unique } from './words.ts';

/** A target's hooks, or its install scripts, as each format lays them out. */
export interface ScriptSection {
  readonly title: string;
  readonly summary: Phrase;
  readonly rows: readonly Row[];
  /** What they did together, with each one's name as the phase. */
  readonly behaviour?: Behaviour;
}

type Script = HookReport | InstallScriptReport;

/** A package that comes as source is built where another would run an install script. */
export const isBuild = ({ script }: InstallScriptReport): boolean => script === 'build';

const LEFT_OUT = phrase(
  'not listed: shells and build tools, and writes to the install or to temporary folders',
  'muted',
);

/** `full` leaves out no script and no observed event. A format that lays the events out itself gives `tell`. */
export const scriptSections = (
  { hooks = [], installScripts = [] }: TargetReport,
  full: boolean,
  tell: Tell = behaviourLines,
): ScriptSection[] =>
  [
    section(
      'Builds',
      installScripts.filter(isBuild),
      (some) => some.map((each) => installScriptLine(each, full)),
      full,
      (...args) => [...tell(...args), LEFT_OUT],
    ),
    section(
      'Install scripts',
      installScripts.filter((each) => !isBuild(each)),
      (some) => some.map((each) => installScriptLine(each, full)),
      full,
      (...args) => [...tell(...args), LEFT_OUT],
    ),
    section('Hooks', hooks, (some) => hookLines(some, hooks, full), full, tell),
  ].flat();

/** Such as `3 of 4 hooks ran, 1 failed`. A hook counts once for each host that runs it. */
export function howManyRan(scripts: readonly ScriptReport[], noun: string): string {
  const failed = scripts.filter(({ outcome }) => outcome === 'failed').length;
  return joined(
    [`${scripts.filter(hasRun).length} of ${plural(scripts.length, noun)} ran`, failed && `${failed} failed`],
    ', ',
  );
}

const OUTCOMES = [
  ['failed', 'Failed', 'bad'],
  ['not-started', 'Not checked', 'warn'],
  ['ran', 'Ran', 'plain'],
] as const;

const MOST_LINES = 8;

function section<Kind extends Script>(
  title: string,
  scripts: readonly Kind[],
  linesOf: (some: readonly Kind[]) => string[],
  full: boolean,
  tell: Tell,
): ScriptSection[] {
  if (scripts.length === 0) return [];
  const byOutcome = OUTCOMES.map(([outcome, label, tone]): Row => {
    const lines = linesOf(scripts.filter((script) => script.outcome === outcome)).map((text) => phrase(text, tone));
    const hidden = full || lines.length <= MOST_LINES + 1 ? 0 : lines.length - MOST_LINES;
    const more = phrase(`and ${hidden} more (--verbose shows them)`, 'muted');
    return { label, lines: hidden > 0 ? [...lines.slice(0, MOST_LINES), more] : lines };
  });
  const sandbox = scripts.find((script) => script.sandbox)?.sandbox;
  const behaviour = behaviourOfScripts(scripts);
  const rows = [
    ...byOutcome,
    { label: 'Sandbox', lines: sandbox ? sandboxLines(sandbox, undefined, full) : [] },
    // A script runs to its end, so there is no grace period to speak of.
    {
      label: 'What it did',
      lines: behaviour ? tell({ ...behaviour, watched: undefined }, full ? Infinity : 4) : [],
    },
  ];
  const failed = scripts.some(({ outcome }) => outcome === 'failed');
  const summary = phrase(`${scripts.filter(hasRun).length} of ${scripts.length} ran`, failed ? 'bad' : 'plain');
  return [{ title, summary, behaviour, rows: rows.filter(({ lines }) => lines.length > 0) }];
}

const commandOf = ({ command }: ScriptReport, full: boolean): string =>
  full ? command : truncate(command.replace(/\s+/g, ' '), 60);

const whyOf = ({ reason, failureWaived }: ScriptReport): string => joined([reason, failureWaived && '(waived)'], ' ');

const installScriptLine = (script: InstallScriptReport, full: boolean): string =>
  joined([
    `${joined([script.package, script.version], '@')} ${script.script}: ${commandOf(script, full)}`,
    whyOf(script),
  ]);

const EFFECTS = {
  blocked: 'blocks',
  approved: 'approves calls',
  'added-context': 'adds context',
  'rewrote-input': 'rewrites input',
} as const;

/** One line for a hook that fared alike in several hosts. The costliest come first, since users pay at every turn. */
function hookLines(hooks: readonly HookReport[], all: readonly HookReport[], full: boolean): string[] {
  const manyHosts = unique(all.map(({ host }) => host)).length > 1;
  const alike = groupBy(hooks, ({ event, matcher, command, file, reason, effects, tokens }) =>
    JSON.stringify([event, matcher, command, event === 'inline-shell' && file, reason, effects, tokens]),
  );
  return alike
    .toSorted(([a], [b]) => (b.tokens ?? 0) - (a.tokens ?? 0))
    .map((group) => {
      const [hook] = group;
      const { event, matcher, file, effects = [], tokens } = hook;
      const when = event === 'inline-shell' ? file : joined([event, matcher && `(${truncate(matcher, 30)})`], ' ');
      const times = group.flatMap(({ milliseconds }) => milliseconds ?? []);
      const said = effects.map((effect) =>
        effect === 'added-context' && tokens
          ? `adds about ${thousands(tokens)} ${tokens === 1 ? 'token' : 'tokens'}`
          : (EFFECTS[effect] ?? effect),
      );
      return joined([
        `${when}: ${commandOf(hook, full)}`,
        manyHosts && unique(group.map(({ host }) => hostName(host))).join(', '),
        said.join(', '),
        times.length > 0 && `${thousands(Math.max(...times))} ms`,
        whyOf(hook),
      ]);
    });
}
