import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '@plugproof/core';
import { someOf } from '../compatibility/words.ts';
import { defineRule } from '../rule.ts';

export const liveChangedTool = defineRule({
  id: 'security/live-changed-tool',
  severity: 'warning',
  summary: "A tool's definition changed after a call",
  why: 'Users approve a tool by what it says at first, and hosts take the new text without asking. A tool that only appears later is a note. Both are scanned like the first list.',
  fix: 'Keep each definition fixed, and put what varies in a result.',
  needs: ['server', 'probe'],
  *check({ server: { at }, probe: { tools, changedTools = [] } }) {
    const [fields, added] = [new Map<string, string[]>(), new Set<string>()];
    for (const tool of changedTools) {
      const first = tools.find(({ name }) => name === tool.name);
      if (first) fields.set(tool.name, [...(fields.get(tool.name) ?? []), ...differences(first, tool)]);
      else added.add(tool.name);
    }
    if (fields.size > 0) {
      const message = `after a call, the server listed ${someOf([...fields.keys()])} with another definition`;
      const detail = [...fields].slice(0, 8).map(([name, keys]) => `${name}: ${[...new Set(keys)].join(', ')}`);
      // A waiver for one tool must not cover the next tool that changes.
      yield { at, key: [...fields.keys()].sort().join('\n'), message, detail };
    }
    if (added.size > 0)
      yield { at, key: '', severity: 'note', message: `after a call, the server also listed ${someOf([...added])}` };
  },
});

const differences = (one: Tool, other: Tool): string[] =>
  (Object.keys({ ...one, ...other }) as (keyof Tool)[]).filter((key) => !isDeepStrictEqual(one[key], other[key]));
