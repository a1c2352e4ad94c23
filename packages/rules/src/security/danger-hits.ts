import type { Severity } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import type { Hit } from '../rule.ts';
import { commandLines } from './declared.ts';
import { type Danger, findDangers } from './detect/commands.ts';
import type { Trigger } from './detect/trigger.ts';
import { inMessage, triggerInCode } from './detect/trigger.ts';
import { scanOf } from './scan.ts';

/** One hit for each command line, and one for each file, that has a danger of this kind. */
export function* dangerHits(
  target: Target,
  kind: Danger['kind'],
  deed: string,
  severities: Readonly<Record<Trigger, Severity>>,
): Iterable<Hit> {
  for (const { text, what, server, isJoined, at } of commandLines(target)) {
    const danger = findDangers(text).find(
      (one) => one.kind === kind && (isJoined ? !inMessage(text, one.offset) : triggerInCode(text, one, '', true)),
    );
    if (danger) yield { message: `${what} ${deed}`, at: at(danger.offset + danger.length - 1), server };
  }
  const seen = new Set<string>();
  for (const { file, offset, length, trigger, ...danger } of scanOf(target).dangers) {
    if (danger.kind !== kind || seen.has(`${file}\0${trigger}`)) continue;
    seen.add(`${file}\0${trigger}`);
    const subject = trigger === 'prose' ? `${file} gives the model a command that` : file;
    yield { message: `${subject} ${deed}`, at: { file, offset, length }, severity: severities[trigger], key: trigger };
  }
}
