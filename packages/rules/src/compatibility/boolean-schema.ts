import { defineRule } from '../rule.ts';
import { NEEDS, toolHits, toolsWhere } from './host-limits.ts';
import { propertiesOf } from './schemas.ts';

export const booleanSchema = defineRule({
  id: 'compatibility/boolean-schema',
  severity: 'note',
  summary: "A parameter's schema is the bare value true or false",
  why: 'JSON Schema allows it, but clients that expect an object there refuse the whole tool list.',
  fix: 'Write {} in place of true.',
  needs: NEEDS,
  check(facts) {
    const { tools, protocolVersions } = facts.probe;
    // The revisions with a handshake forbid it, so there it is reported under `protocol`.
    if (protocolVersions.some((revision) => revision < '2026')) return [];
    const found = toolsWhere(
      tools,
      ({ inputSchema }) => propertiesOf(inputSchema).find(([, schema]) => typeof schema === 'boolean')?.[0],
    );
    return toolHits(facts, 'booleanSchema', 'a parameter whose schema is a bare boolean', found);
  },
});
