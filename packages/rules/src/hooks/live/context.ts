// The rules about what a server tells the model, held against what a hook tells it.
import { printable, truncate } from '@plugproof/core';
import { defineRule, type Rule } from '../../rule.ts';
import { findConcealment } from '../../security/detect/concealment.ts';
import { findHidden } from '../../security/detect/hidden.ts';
import { liveConcealment } from '../../security/live-concealment.ts';
import { liveHiddenText } from '../../security/live-hidden-text.ts';
import { nameOf, placeOf } from './words.ts';

type Detect = (text: string) => { readonly offset: number; readonly description: string } | undefined;

const forContext = (rule: Rule, detect: Detect): Rule =>
  defineRule({
    ...rule,
    needs: ['hookRun'],
    *check({ hookRun }) {
      for (const {
        reading: { context = '' },
      } of hookRun.firings) {
        const found = detect(context);
        if (!found) continue;
        const quote = truncate(printable(context.slice(Math.max(0, found.offset - 60), found.offset + 400)), 200);
        const message = `what ${nameOf(hookRun)} adds to the model's context ${found.description}`;
        return yield { at: placeOf(hookRun), message, detail: [quote], key: hookRun.hook.command?.value };
      }
    },
  });

export const contextRules: readonly Rule[] = [
  forContext(liveHiddenText, (text) => {
    const hidden = findHidden(text);
    return hidden && { ...hidden, description: `holds ${hidden.description}` };
  }),
  forContext(liveConcealment, (text) => {
    const found = findConcealment(text);
    return found && { ...found, description: 'tells it to hide something from the user' };
  }),
];
