import type { Problem } from '@plugproof/manifest-schema';

/** Gathers the items of one list that share a mistake. Any other problem is a group of its own. */
export function foldLists(problems: readonly Problem[]): [Problem, ...Problem[]][] {
  if (problems.length === 0) return [];
  const groups = new Map<unknown, [Problem, ...Problem[]]>();
  for (const problem of problems) {
    const key = mistakeOf(problem) ?? problem;
    const group = groups.get(key);
    if (group) group.push(problem);
    else groups.set(key, [problem]);
  }
  return [...groups.values()];
}

function mistakeOf({ at, effect, hosts, server, message }: Problem): string | undefined {
  const steps = (at.pointer ?? '').split('/');
  const place = steps.map((step) => (/^\d+$/.test(step) ? '*' : step));
  // Each hook is a thing of its own, and so is whatever is in no list.
  if (steps[1] === 'hooks' && steps.length > 3) return undefined;
  if (place.every((step, index) => step === steps[index])) return undefined;
  // Items differ in the paths and the indexes that their messages quote.
  const wording = /^(?:\*|source|path)$/.test(place.at(-1) ?? '')
    ? message.replace(/"[^"]*"/g, '')
    : message.replace(/\[\d+\]/g, '');
  return JSON.stringify([at.file, place, effect, hosts, server, wording]);
}
