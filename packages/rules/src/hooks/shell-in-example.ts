import { truncate } from '@plugproof/core';
import { inlineShellOf } from '@plugproof/manifest-schema/internal';
import { defineRule, type Hit } from '../rule.ts';
import { foldAlike } from './fold.ts';

export const shellInExample = defineRule({
  id: 'hooks/shell-in-example',
  severity: 'warning',
  summary: 'An example in a skill or command holds inline shell, which Claude Code runs',
  why: "Claude Code looks for inline shell without regard to Markdown's fences. Each use of the skill runs the example in the user's project, and the skill does not load if that fails.",
  fix: 'Move the example to a file that the skill links to, or put a backslash before the "!".',
  needs: ['target'],
  check({ target }) {
    const hits = inlineShellOf(target)
      .filter(({ example }) => example)
      .map(
        ({ command, at, component }): Hit => ({
          message: `"${truncate(command, 60)}" stands in an example, but is run each time that the ${component.kind} is used`,
          at,
          hosts: ['claude-code'],
        }),
      );
    return foldAlike(hits);
  },
});
