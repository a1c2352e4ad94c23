import type { NotChecked } from '@plugproof/core';
import { plural } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';

/** `required` is for a gate that runs code. Only a command hook is code; the others ask a model or a URL. */
export function hookGaps({ hooks }: Target, required: boolean): NotChecked[] {
  if (hooks.length === 0) return [];
  // Two hosts that read one file see the same hook.
  const count = new Set(hooks.map(({ at }) => `${at.file}#${at.pointer}`)).size;
  const hasCommand = hooks.some(({ type }) => type === 'command');
  return [
    {
      code: hasCommand ? 'hooks-not-run' : 'not-run',
      what: plural(count, 'hook'),
      reason: 'plugproof reads hooks, but cannot run them',
      required: (required && hasCommand) || undefined,
    },
  ];
}
