import { REPORTED, type ToolLimits } from '../tool-limits.ts';

const SEEN = { seen: 'source at 5411f11', confirmed: true } as const;

export const tools: ToolLimits = {
  length: {
    ...SEEN,
    limit: 63,
    does: 'cuts the middle out of a name over 63 characters with its prefix',
    full: (server, tool) => `mcp_${server}_${tool}`,
  },
  count: { ...REPORTED, drops: true, limit: 512, does: 'takes 512 tools' },
};
