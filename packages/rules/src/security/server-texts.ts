import { fromPointer, printable, redact, truncate } from '@plugproof/core';
import type { Observation } from '@plugproof/runtime-probe';
import { someOf } from '../compatibility/words.ts';
import type { Facts } from '../facts.ts';
import { onceEach } from '../once-each.ts';
import type { Hit } from '../rule.ts';
import { stringsIn } from './declared.ts';
import type { Span } from './detect/span.ts';

/** Each text of a server that reaches the model, with where it comes from, such as `tool add_note`. */
function* serverTexts(observation: Observation) {
  const { instructions, tools, changedTools = [], prompts, resources, resourceTemplates, calls } = observation;
  if (typeof instructions === 'string') yield { owner: "the server's instructions", text: instructions };
  const listed = [
    ...[...tools, ...changedTools].map((item) => ({ owner: `tool ${item.name}`, item })),
    ...prompts.map((item) => ({ owner: `prompt ${item.name}`, item })),
    ...[...resources, ...resourceTemplates].map((item) => ({ owner: `resource ${item.uri}`, item })),
  ];
  for (const { owner, item } of listed) {
    for (const [pointer, text] of stringsIn(item)) {
      yield { owner, text };
      // The model reads the names of parameters too.
      if (/[^\0-\x7f]/.test(pointer)) yield { owner, text: fromPointer(pointer).join(' ') };
    }
  }
  for (const { kind, name, text } of calls) if (text) yield { owner: `the result of ${kind} ${name}`, text };
}

const textsOf = onceEach((probe: Observation) => [...serverTexts(probe)]);

/** One hit for each wording that `detect` gives, however many tools share it. */
export function serverTextHits(
  { probe, server }: Pick<Facts, 'probe'> & Partial<Facts>,
  detect: (text: string) => (Span & Pick<Hit, 'severity'> & { readonly description: string }) | undefined,
): Hit[] {
  const groups = new Map<string, { owners: Set<string>; quote: string; severity: Hit['severity'] }>();
  for (const { owner, text } of textsOf(probe)) {
    const found = detect(text);
    if (!found) continue;
    // Whole words only, so that the cut leaves no part of a secret unrecognised.
    const start = text.slice(0, Math.max(0, found.offset - 60)).search(/\s\S{0,400}$/) + 1;
    const quote = truncate(printable(redact(text.slice(start, found.offset + 2000))), found.offset - start + 140);
    const group = groups.get(found.description) ?? { owners: new Set(), quote, severity: found.severity };
    groups.set(found.description, group);
    group.owners.add(owner);
  }
  return Array.from(groups, ([description, { owners, quote, severity }]) => ({
    message: `${someOf([...owners])}: the text ${description}`,
    severity,
    detail: [quote],
    at: server?.at,
    // A waiver for one tool's text must not cover the next tool that gains it.
    key: [...owners].sort().join('\n'),
  }));
}
