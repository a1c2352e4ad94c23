import { posix } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { literalPattern } from '@plugproof/core/internal';
import { readText, SCRIPT_ENDING } from '@plugproof/manifest-schema/internal';
import { onceEach } from '../../once-each.ts';
import { defineRule } from '../../rule.ts';
import { diagnose } from './diagnose.ts';
import { nameOf, placeOf } from './words.ts';

/** Programs that hooks are fond of, and that no system comes with. Any other is noticed only where it is absent. */
const OPTIONAL = /^(?:jq|yq|bunx?|uvx?|deno|gh|rg|fd)$/;
const LOOK_UP = /(?:\bcommand -v|\bwhich|\btype|\bhash)[ (].{0,80}/g;
const LARGEST_SCRIPT = 256 * 1024;

const lookUpsIn = (text: string): string[] => text.match(LOOK_UP) ?? [];

const lookUpsOf = onceEach((files: Snapshot) =>
  files.files
    .filter(
      ({ path, kind, size, executable }) =>
        kind === 'file' && size < LARGEST_SCRIPT && (executable || SCRIPT_ENDING.test(path)),
    )
    .flatMap(({ path }) => lookUpsIn(readText(files, path).text)),
);

export const assumedProgram = defineRule({
  id: 'hooks/assumed-program',
  severity: 'note',
  needs: ['target', 'hookRun'],
  summary: 'A hook needs a program that it never looks for',
  why: 'A user who lacks the program gets an error at every event, or a guard that lets everything through.',
  fix: 'Look for it first with command -v, and tell the user what to install.',
  *check(facts) {
    const { target, hookRun, behaviour } = facts;
    const diagnosis = diagnose(facts);
    const used = (behaviour?.programs ?? [])
      .filter(({ failed }) => !failed)
      .map(({ program }) => posix.basename(program));
    const absent =
      diagnosis?.cause === 'lack' && diagnosis.lack !== hookRun.unprepared ? diagnosis.lack.program : undefined;
    for (const program of new Set([...used.filter((name) => OPTIONAL.test(name)), ...(absent ? [absent] : [])])) {
      // A loop over several programs looks each up through a variable.
      const looksFor = new RegExp(`^\\w+(?: -\\w)?[ ('"]+${literalPattern(program)}\\b|^command -v "?\\$`);
      const lookUps = [...lookUpsIn(hookRun.hook.command?.value ?? ''), ...lookUpsOf(target.files)];
      if (lookUps.some((text) => looksFor.test(text))) continue;
      yield {
        at: placeOf(hookRun),
        key: program,
        message: `${nameOf(hookRun)} needs ${program}, and never looks for it first`,
      };
    }
  },
});
