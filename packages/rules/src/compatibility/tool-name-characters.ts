import { defineRule } from '../rule.ts';
import { NEEDS, toolHits } from './host-limits.ts';

export const toolNameCharacters = defineRule({
  id: 'compatibility/tool-name-characters',
  severity: 'warning',
  summary: "A tool's name has a character that a host does not take",
  why: 'MCP allows a dot in a name, but model APIs do not. Some hosts replace it, and others pass it on to be refused.',
  fix: 'Use only letters, digits, _ and -.',
  needs: NEEDS,
  check(facts) {
    // A name that MCP itself does not allow is reported under `protocol`.
    const found = facts.probe.tools
      .map(({ name }) => name)
      .filter((name) => /^[\w.-]+$/.test(name) && name.includes('.'));
    return toolHits(facts, 'dottedName', 'a dot in the name', found);
  },
});
