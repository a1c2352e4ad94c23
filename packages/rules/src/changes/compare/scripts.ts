import type { Change, HookReport, InstallScriptReport, TargetReport } from '@plugproof/core';
import { behaviourOfScripts, hasRun, scriptName } from '@plugproof/core/internal';
import { withoutOwnPrograms } from '../../hooks/live/own-programs.ts';
import { compareBehaviour, idleLike } from './behaviour.ts';
import { movedInstallScripts } from './installed.ts';
import { compareCommands } from './inventory.ts';
import { type Compared, mergeCompared, pairUp } from './pairs.ts';
import { compareRequests } from './requests.ts';

/** What the hooks and install scripts of two releases did when they were run. */
export function compareScripts(old: TargetReport, next: TargetReport): Compared {
  const hadHooks = Boolean(old.inventory?.hooks.length);
  // Only a run shows that no dependency has a script, and only one whose record has `watched`, which plugproof 0.1 lacks.
  const listsScripts = ({ installScripts, servers }: TargetReport) =>
    installScripts !== undefined || servers.some(({ behaviour }) => behaviour?.watched);
  const hadScripts = old.installScripts !== undefined || !listsScripts(old);
  const commands = [old, next].every(listsScripts)
    ? compareCommands('install-script', ofDependencies(old), ofDependencies(next))
    : [];
  return mergeCompared([
    compareActs('hooks', old.hooks, next.hooks?.map(notable), hadHooks),
    compareActs('install scripts', onInstall(old), onInstall(next), hadScripts),
    { items: [...commands, ...movedInstallScripts(old, next), ...compareEffects(old.hooks ?? [], next.hooks ?? [])] },
  ]);
}

/** One more `grep` in a hook's script is no risk, just as it needs no permission. */
const notable = (hook: HookReport): HookReport => ({
  ...hook,
  behaviour: hook.behaviour && withoutOwnPrograms(hook.behaviour, hook.command),
});

/** A checkout is built, and its published release is not, so the package's own build is left out. */
const onInstall = ({ name, installScripts }: TargetReport) =>
  installScripts?.filter((each) => each.script !== 'build' || each.package !== name);

/** The package's own scripts are in its inventory. */
const ofDependencies = ({ name, installScripts = [] }: TargetReport) =>
  installScripts
    .filter((each) => each.package !== name)
    .map((each) => [`${each.package} ${each.script}`, each.command] as const);

type Scripts = readonly (HookReport | InstallScriptReport)[] | undefined;

/** `mayHaveHad`: the old release may have had some that were never run. */
function compareActs(kind: string, old: Scripts, next: Scripts, mayHaveHad: boolean): Partial<Compared> {
  const behaviour = behaviourOfScripts(next ?? []);
  if (!behaviour) return {};
  const before = behaviourOfScripts(old ?? []);
  if (!before && mayHaveHad)
    return { gaps: [{ what: `changes in what its ${kind} do`, reason: 'none was run in the old release' }] };
  if (!before) return compareBehaviour({ behaviour: idleLike(behaviour) }, { behaviour });
  return mergeCompared(
    [compareBehaviour, compareRequests].map((compare) => compare({ behaviour: before }, { behaviour })),
  );
}

const EFFECTS = {
  blocked: 'now blocks',
  approved: 'now approves tool calls',
  'added-context': "now adds to the model's context",
  'rewrote-input': 'now rewrites tool calls',
} as const;

function compareEffects(old: readonly HookReport[], next: readonly HookReport[]): Change[] {
  const place = ({ host, event, file, matcher }: HookReport) => JSON.stringify([host, event, file, matcher]);
  const { both } = pairUp(old.filter(hasRun), next.filter(hasRun), (hook) => place(hook) + hook.command, place);
  return both.flatMap(([was, is]) =>
    (is.effects ?? [])
      .filter((effect) => !was.effects?.includes(effect))
      .map((effect): Change => {
        const risky = effect === 'approved' || effect === 'rewrote-input' || undefined;
        const name = is.event === 'inline-shell' ? scriptName(is) : is.event;
        return {
          subject: 'hook',
          name,
          kind: 'changed',
          needs: risky ? 'minor' : 'patch',
          risky,
          detail: EFFECTS[effect],
        };
      }),
  );
}
