import { defineRule } from '../rule.ts';
import { findHidden } from './detect/hidden.ts';
import { serverTextHits } from './server-texts.ts';

export const liveHiddenText = defineRule({
  id: 'security/live-hidden-text',
  severity: 'error',
  summary: 'What the server says holds invisible or direction-changing characters',
  why: "The model reads descriptions, instructions and results in full, while the host's approval dialog shows only what is visible.",
  fix: 'Delete the characters.',
  needs: ['probe'],
  check: (facts) =>
    serverTextHits(facts, (text) => {
      const hidden = findHidden(text);
      if (hidden) return { ...hidden, description: `holds ${hidden.description}` };
      const offset = text.indexOf('\x1b[8m');
      return offset < 0
        ? undefined
        : { offset, length: 4, description: 'holds a terminal code that hides what follows' };
    }),
});
