import { valueAt } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { NEEDS, toolsWhere, toolsWith } from './host-limits.ts';
import { subschemas } from './schemas.ts';

export const danglingReference = defineRule({
  id: 'compatibility/dangling-reference',
  severity: 'error',
  summary: 'A schema refers to a definition that it does not have',
  why: 'No host can tell what the parameter should be, and none fetches a definition from elsewhere. Claude Code 2.1.358 passes it on to the model API; other clients are reported to fail.',
  fix: 'Put the definition under `$defs` in the same schema, or write it in place.',
  needs: NEEDS,
  check(facts) {
    const found = toolsWhere(facts.probe.tools, (tool) => dangling(tool.inputSchema) ?? dangling(tool.outputSchema));
    return found.length > 0 ? [{ message: toolsWith('a $ref to nothing')(found), at: facts.server.at }] : [];
  },
});

function dangling(root: unknown): string | undefined {
  const all = subschemas(root).map(({ schema }) => schema);
  // A schema with an `$id` is a document of its own, from which its pointers start.
  const documents = all.filter((schema) => schema === root || typeof schema.$id === 'string');
  const anchors = new Set(
    all.flatMap(({ $anchor, $dynamicAnchor, $id }) => [$anchor, $dynamicAnchor, String($id).slice(1)]),
  );
  const resolves = (reference: string): boolean => {
    const [address = '', fragment = ''] = reference.split('#');
    // Validators carry the meta-schemas with them.
    if (/^https?:\/\/json-schema\.org\//.test(address)) return true;
    const named = address ? documents.filter(({ $id }) => String($id).replace(/#$/, '').endsWith(address)) : documents;
    if (fragment && !fragment.startsWith('/')) return named.length > 0 && anchors.has(fragment);
    return named.some((document) => valueAt(document, unescaped(fragment)) !== undefined);
  };
  return all
    .map(({ $ref }) => $ref)
    .find((reference): reference is string => typeof reference === 'string' && !resolves(reference));
}

function unescaped(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}
