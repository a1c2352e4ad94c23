import { REPORTED, type ToolLimits } from '../tool-limits.ts';

const SEEN = { seen: 'seen on 0.177.3', confirmed: true } as const;

export const tools: ToolLimits = {
  length: {
    ...SEEN,
    limit: 128,
    does: 'shortens a name over 128 characters with a hash',
    full: (server, tool) => `mcp__${server}__${tool}`,
  },
  collision: { ...SEEN, foreign: /\W/g, does: 'turns all but letters and digits into _' },
  rootCombinator: { ...REPORTED, does: "passes it to OpenAI's API, which may refuse it" },
};
