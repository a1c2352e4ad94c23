import { INLINE_SHELL } from '@plugproof/manifest-schema/internal';
import type { Firing, Lack, RunFacts } from './hook-run.ts';
import { lackBehindCrash, lackBehindExit, lackOfProgram, outsideLack } from './lacks.ts';
import { BAD_ARGUMENTS, BASH_UNDER_SH, NO_MODULE, NOT_STARTED, SYNTAX_ERROR, UNCAUGHT } from './signs.ts';

/** Why a hook did not do its work. Each cause has one rule, so one failure is one finding. */
export type Diagnosis =
  /** The confinement is to blame, not the hook. */
  | { readonly cause: 'lack'; readonly lack: Lack; readonly firing: Firing }
  /** `hidden-crash`: it failed, and still exited with code 0. */
  | { readonly cause: 'crash' | 'bash-under-sh' | 'hidden-crash' | 'timeout'; readonly firing: Firing };

const MOST_TEXT = 8000;
const diagnosed = new WeakMap<RunFacts['hookRun'], Diagnosis | undefined>();

/** Undefined when every firing ended as the hook meant it to, with whatever code. */
export function diagnose(facts: RunFacts): Diagnosis | undefined {
  if (!diagnosed.has(facts.hookRun)) {
    const all = facts.hookRun.firings.flatMap((firing) => diagnoseFiring(firing, facts) ?? []);
    diagnosed.set(facts.hookRun, all.find(({ cause }) => cause !== 'lack' && cause !== 'hidden-crash') ?? all[0]);
  }
  return diagnosed.get(facts.hookRun);
}

function diagnoseFiring(firing: Firing, facts: RunFacts): Diagnosis | undefined {
  const lacking = (lack: Lack | undefined) => lack && ({ cause: 'lack', lack, firing } as const);
  if (firing.trial === 'impossible') return undefined;
  if (firing.ending !== 'exited') return diagnoseUnended(firing, facts);
  const { code, stdout, stderr } = firing;
  const text = bounded(code === 0 || stderr.trim() ? stderr : stdout);
  if (BASH_UNDER_SH.test(text)) return { cause: 'bash-under-sh', firing };
  const program = lackOfProgram(text, facts);
  if (program) return lacking(program);

  // A hook that blocks may quote a failure of the project's tests, but that never names a file of the plugin.
  const isOwn =
    code !== 2 || /<package>|<data>|^\S*sh: |^\S+: can't open file /m.test(text) || facts.hookRun.hook.ofProject;
  const signs = code === 2 ? [SYNTAX_ERROR, NOT_STARTED] : [SYNTAX_ERROR, NOT_STARTED, UNCAUGHT];
  const crashed =
    code === null ||
    (isOwn && signs.some((sign) => sign.test(text))) ||
    isBadImport(firing) ||
    isMiscalled(text, facts);
  if (!crashed)
    return code === 0 || firing.trial !== 'ordinary' ? undefined : lacking(lackBehindExit(text, firing, facts));
  const lack = lackBehindCrash(text || bounded(stdout), facts);
  // A hook that carries on without what it lacks has run as it would for a user who lacks that too.
  if (lack) return code === 0 && !NO_MODULE.test(text + bounded(stdout)) ? undefined : lacking(lack);
  return { cause: code === 0 ? 'hidden-crash' : 'crash', firing };
}

/** Some hooks catch a failed import, and tell the user of it in place of their work. */
const isBadImport = ({ code, stdout, stderr, reading }: Firing): boolean =>
  code !== 2 && !reading.context && NO_MODULE.test(bounded(stderr + stdout));

/** The hook's own script refused the arguments that its command gives it. Inline shell has those from the user. */
function isMiscalled(text: string, { hookRun: { hook } }: RunFacts): boolean {
  const script = BAD_ARGUMENTS.exec(text)?.[1];
  return hook.event !== INLINE_SHELL && script !== undefined && hook.command?.value.includes(`/${script}`) === true;
}

function diagnoseUnended(firing: Firing, facts: RunFacts): Diagnosis | undefined {
  const { background, unprepared, hook } = facts.hookRun;
  if (background && firing.ending !== 'lost') return undefined;
  const lack = outsideLack(facts) ?? unprepared;
  if (firing.ending === 'timed-out' && !lack) return { cause: 'timeout', firing };
  const limit = hook.event === INLINE_SHELL ? '' : ', which its host allows';
  const reason =
    firing.ending === 'lost'
      ? 'the sandbox ended while it ran'
      : `it was still running when plugproof stopped waiting${limit}; --timeout waits longer`;
  return { cause: 'lack', lack: lack ?? { code: 'hooks-not-run', reason }, firing };
}

const bounded = (text: string): string =>
  (text.length > MOST_TEXT ? `${text.slice(0, MOST_TEXT / 2)}\n${text.slice(-MOST_TEXT / 2)}` : text)
    .replace(/\x1b\[[0-9;]*m/g, '')
    .replace(/^(.{600}).+/gm, '$1');
