import { HOST_IDS, type HostId } from '@plugproof/core';
import { HOSTS } from '../../hosts/index.ts';
import type { Component, Problem, ReadInput, Reading } from '../../model.ts';
import { Problems } from '../../problems.ts';
import { startedByFrontmatter } from '../../unjudged.ts';
import { skillFileIn } from './find.ts';
import { loadSkill } from './load.ts';
import { keyPlace, readMarkdown } from './markdown.ts';
import { UNOBSERVED } from './profile.ts';

/** A skill outside any plugin. */
export async function readStandaloneSkill(input: ReadInput): Promise<Reading> {
  const hosts = input.onlyHosts ?? hostsAt(input.shownAs ?? input.dir);
  const file = skillFileIn(input.files, '') ?? 'SKILL.md';
  const problems: Problem[] = [];
  const components: Component[] = [];
  for (const host of hosts) {
    const log = new Problems([host]);
    const skill = await loadSkill(log, input, file, HOSTS[host].skills?.profile ?? UNOBSERVED);
    if (skill) components.push(skill);
    // The skill is the whole package.
    for (const problem of log.list)
      problems.push(!skill && problem.effect === 'skip' ? { ...problem, effect: 'reject' } : problem);
  }
  const markdown = await readMarkdown(input.files, file);
  const name = markdown.data?.name;
  return {
    format: 'skill',
    hosts,
    manifest: { file, value: markdown.data },
    name: typeof name === 'string' ? { value: name, at: keyPlace(markdown, 'name') } : undefined,
    servers: [],
    hooks: [],
    components,
    problems,
    unjudged: await startedByFrontmatter(input.files, components),
  };
}

/** A project keeps each host's skills in that host's folder. */
function hostsAt(path: string): HostId[] {
  const folder = /(?:^|\/)(\.\w+)\/skills\//.exec(path)?.[1] ?? '';
  const owners = HOST_IDS.filter((host) => HOSTS[host].skills?.folders.includes(folder));
  return owners.length > 0 ? owners : HOST_IDS.filter((host) => HOSTS[host].skills?.byDefault);
}
