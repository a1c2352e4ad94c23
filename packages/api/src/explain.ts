import { compareText, PlugproofError, type RuleInfo, suggest } from '@plugproof/core';
import { describeRule } from '@plugproof/policy';
import { loadAllRules } from '@plugproof/rules';
import type { RuleExamples } from '../data/rule-examples.generated.js';

export interface RuleExplanation extends RuleInfo {
  readonly examples?: RuleExamples;
}

export async function explain({ rule: query }: { readonly rule?: string } = {}): Promise<RuleExplanation[]> {
  const all = (await loadAllRules()).map(describeRule).sort((a, b) => compareText(a.id, b.id));
  const rules = all.filter(({ id }) => query === undefined || id === query || id.split('/').includes(query));
  if (rules.length > 0 || query === undefined) {
    // The examples are large, and no other command needs them.
    const { default: examples } = await import('../data/rule-examples.generated.js');
    return rules.map((rule) => ({ ...rule, examples: examples[rule.id] }));
  }
  const close = suggest(
    query,
    all.flatMap(({ id }) => [id, ...id.split('/')]),
  );
  throw new PlugproofError('usage', `there is no rule "${query}"`, {
    hint: close ? `Did you mean ${close}?` : 'plugproof explain lists them all.',
  });
}
