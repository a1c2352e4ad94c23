import { defineRule } from '../rule.ts';
import { judge, NEEDS, toolsWith } from './judge.ts';

export const toolNameCharacters = defineRule({
  id: 'compatibility/tool-name-characters',
  severity: 'warning',
  summary: "A tool's name has a character that a host does not take",
  why: 'MCP allows a dot in a name, but model APIs do not. Some hosts replace it, which can give two tools one name, and others pass it on to be refused.',
  fix: 'Use only letters, digits and _.',
  needs: NEEDS,
  check(facts) {
    // A name that MCP itself does not allow is reported under `protocol`.
    const names = [...new Set(facts.probe.tools.map(({ name }) => name))].filter((name) => /^[\w.-]+$/.test(name));
    const colliding = (foreign: RegExp) => {
      const groups = new Map<string, string[]>();
      for (const name of names)
        groups.set(name.replace(foreign, '_'), [...(groups.get(name.replace(foreign, '_')) ?? []), name]);
      return [...groups.values()].filter((group) => group.length > 1).flat();
    };
    return judge(facts, {
      fact: 'characters',
      find: ({ foreign, drops }) => (drops ? names.filter((name) => name.search(foreign) >= 0) : colliding(foreign)),
      message: toolsWith("a name that a host refuses, or rewrites into another tool's"),
      least: 'warning',
    });
  },
});
