import { defineRule } from '../rule.ts';
import { NEEDS, toolHits, toolsWhere } from './host-limits.ts';
import { propertiesOf } from './schemas.ts';

export const propertyName = defineRule({
  id: 'compatibility/property-name',
  severity: 'error',
  summary: "A parameter's name has characters that a host does not take",
  why: 'Claude Code drops a tool unless each top-level parameter is named with 1 to 64 letters, digits, dots, hyphens and underscores.',
  fix: 'Rename the parameter.',
  needs: NEEDS,
  check(facts) {
    const found = toolsWhere(facts.probe.tools, ({ inputSchema }) =>
      propertiesOf(inputSchema)
        .map(([name]) => name)
        .find((name) => !/^[\w.-]{1,64}$/.test(name)),
    );
    return toolHits(facts, 'propertyName', 'a parameter name that a host refuses', found);
  },
});
