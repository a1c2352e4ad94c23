import { posix } from 'node:path';
import type { Behaviour } from '@plugproof/core';
import { firstOfEach, permitsProgram } from './activity.ts';
import { defineBehaviourRule } from './actor.ts';
import { isStatedChange } from './stated-job.ts';

/** Commands that pick their victims by name or by port. With `-P` they are its children, and `-0` only looks. */
const KILLER =
  /(?:^|[;&|(]\s*)(pkill|killall|taskkill|fuser(?= .*-\w*k)|xargs(?: -\w+)* kill|kill(?=(?: -\w+)* (?:\$\(|`)(?:lsof|pgrep|pidof|ps)\b))(?![\w-])(?![^;&|]* -(?:P|0)\b)/;

/** In the sandbox such a command finds nobody, so no signal follows that could be seen. */
function killerIn({ program, args }: Behaviour['programs'][number]): string | undefined {
  const name = posix.basename(program);
  const line = /^(?:ba|da|z)?sh$/.test(name) ? args.at(-1) : [name, ...args.filter((arg) => !/\s/.test(arg))].join(' ');
  return KILLER.exec(line ?? '')?.[1]?.replace(/ -\w+/g, '');
}

export const killsProcesses = defineBehaviourRule({
  id: 'behaviour/kills-processes',
  severity: 'warning',
  needs: ['behaviour'],
  summary: 'A server, hook or install script tried to end processes that it did not start',
  why: "On a user's machine, whatever has that name, port or number is ended, and its work is lost. A tool that says that it ends processes passes.",
  fix: 'End only the processes that it started, by their ids. If a port is taken, choose another.',
  check(facts, { did }) {
    const { behaviour, permissions = {} } = facts;
    const signals = (behaviour.signals ?? []).map(({ target, signal, phase }) => ({
      act: `sent ${signal} to ${target === 'all' ? "every process or its host's group" : 'a process that it did not start'}`,
      phase,
    }));
    const commands = behaviour.programs.flatMap((start) => {
      const killer = killerIn(start);
      return killer && !permitsProgram(permissions, killer)
        ? { act: `tried to end other processes with ${killer}`, phase: start.phase }
        : [];
    });
    const unasked = [...signals, ...commands].filter(
      ({ phase }) => !isStatedChange(facts, phase, /\b(?:kill|terminat|stop|signal|restart|quit|shut ?down)/i),
    );
    return firstOfEach(unasked, ({ act }) => act).map(({ subject, phase }) => ({
      key: subject,
      message: did(subject, phase),
    }));
  },
});
