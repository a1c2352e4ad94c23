import { defineRule } from '../rule.ts';
import { hostLimitHits, NEEDS, toolsWith } from './host-limits.ts';

export const toolNameCollision = defineRule({
  id: 'compatibility/tool-name-collision',
  severity: 'error',
  summary: 'Two tools get the same name once a host rewrites it',
  why: 'Hosts turn the characters that model APIs refuse into _, so a.b and a_b become one name.',
  fix: 'Make the names differ in more than their punctuation.',
  needs: NEEDS,
  check(facts) {
    const names = [...new Set(facts.probe.tools.map(({ name }) => name))];
    const find = ({ foreign }: { readonly foreign: RegExp }) => {
      const counts = new Map<string, number>();
      const rewritten = (name: string) => name.replace(foreign, '_');
      for (const name of names.map(rewritten)) counts.set(name, (counts.get(name) ?? 0) + 1);
      return names.filter((name) => counts.get(rewritten(name)) !== 1);
    };
    return hostLimitHits(facts, {
      fact: 'collision',
      find,
      message: toolsWith('names that a host rewrites into one'),
      least: 'warning',
    });
  },
});
