import { REPORTED, type ToolLimits } from '../tool-limits.ts';

const SEEN = { seen: 'seen on 2.1.358', confirmed: true } as const;

export const tools: ToolLimits = {
  length: {
    ...SEEN,
    drops: true,
    limit: 128,
    does: 'drops a tool whose name is over 128 characters with its prefix',
    full: (server, tool, plugin) => `mcp__${plugin ? `plugin_${plugin}_` : ''}${server}__${tool}`,
  },
  collision: {
    ...SEEN,
    drops: true,
    foreign: /[^\w-]/g,
    does: 'turns a dot into _, and keeps only one of the tools',
  },
  description: {
    seen: 'documentation of 2026-08-22',
    confirmed: true,
    limit: 2048,
    does: 'cuts it at 2,048 characters',
  },
  propertyName: { ...SEEN, drops: true, does: 'drops the tool' },
  rootCombinator: { ...SEEN, does: 'flattens it, and dropped the tool before 2.1.195' },
  booleanSchema: { ...SEEN, does: 'takes it, but older releases are reported to list none of the tools' },
  draft07Output: { ...REPORTED, does: 'failed every call to such a tool in some releases' },
};
