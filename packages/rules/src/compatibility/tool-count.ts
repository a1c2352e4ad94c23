import { defineRule } from '../rule.ts';
import { hostLimitHits, NEEDS } from './host-limits.ts';
import { estimateTokens } from './tokens.ts';

export const toolCount = defineRule({
  id: 'compatibility/tool-count',
  severity: 'warning',
  summary: 'The server has more tools than a host takes',
  why: "The limits count the tools of all of a user's servers together, and every definition costs context in every request.",
  fix: 'Merge related tools, or let users switch groups of them on.',
  needs: NEEDS,
  check(facts) {
    const { tools } = facts.probe;
    const message = () => {
      const tokens = tools.reduce((sum, tool) => sum + estimateTokens(tool), 0);
      return `${tools.length} tools (about ${tokens} tokens) are more than a host takes`;
    };
    const find = ({ limit }: { readonly limit: number }) => tools.slice(limit).map(({ name }) => name);
    // Users can switch tools off, so no limit stops the server from working.
    return hostLimitHits(facts, { fact: 'count', find, message, most: 'warning' });
  },
});
