import { defineRule } from '../rule.ts';
import { stringsMatching } from './declared.ts';
import { findHidden } from './detect/hidden.ts';
import { scanOf } from './scan.ts';

export const hiddenText = defineRule({
  id: 'security/hidden-text',
  severity: 'error',
  summary: 'A file holds invisible or direction-changing characters',
  why: 'The model and the interpreter read what a reviewer cannot see. Emoji sequences, joiners in scripts that need them and ordinary right-to-left text pass. A stray character inside a word is a warning.',
  fix: 'Delete the characters. Where code needs one, write it as an escape.',
  needs: ['target'],
  *check({ target }) {
    const reported = new Set<string>();
    // JSON can spell these characters as escapes, which a look at the file's bytes would miss.
    for (const { value, at } of stringsMatching(
      target,
      /[\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\udb40]|[\ufe00-\ufe0f]{2}/,
    )) {
      const hidden = findHidden(value);
      if (!hidden) continue;
      reported.add(at.file);
      yield { message: `${at.file} holds ${hidden.description}`, severity: hidden.severity, at };
    }
    for (const { file, offset, length, description, severity, kind } of scanOf(target).hidden) {
      if (!reported.has(file))
        yield { message: `${file} holds ${description}`, severity, at: { file, offset, length }, key: kind };
    }
  },
});
