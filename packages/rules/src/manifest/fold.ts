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
  // The items of lists within lists, such as hooks, are separate things.
  if (place.filter((step, index) => step !== steps[index]).length !== 1) return undefined;
  // Items differ in the paths that their messages quote.
  const wording = /^(?:\*|source|path)$/.test(place.at(-1) ?? '') ? message.replace(/"[^"]*"/g, '') : message;
  return JSON.stringify([at.file, place, effect, hosts, server, wording]);
}
