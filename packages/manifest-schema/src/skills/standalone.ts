import type { HostId } from '@plugproof/core';
import type { Component, Problem, ReadInput, Reading } from '../model.ts';
import { Problems } from '../problems.ts';
import { skillFileIn } from './find.ts';
import { loadSkill } from './load.ts';
import { keyPlace, readMarkdown } from './markdown.ts';
import { SKILL_PROFILES, type SkillHost } from './profiles.ts';

/** A project keeps each host's skills in that host's folder. */
const HOST_FOLDERS = new Map<string | undefined, HostId>([
  ['claude', 'claude-code'],
  ['agents', 'codex'],
  ['codex', 'codex'],
  ['cursor', 'cursor'],
  ['gemini', 'gemini-cli'],
  ['github', 'vscode'],
  ['cline', 'cline'],
  ['windsurf', 'windsurf'],
]);

/** A skill outside any plugin. */
export async function readStandaloneSkill(input: ReadInput): Promise<Reading> {
  const owner = HOST_FOLDERS.get(/(?:^|\/)\.(\w+)\/skills\//.exec(input.shownAs ?? input.dir)?.[1]);
  const hosts: readonly HostId[] = input.onlyHosts ?? (owner ? [owner] : ['codex', 'claude-code']);
  const file = skillFileIn(input.files, '') ?? 'SKILL.md';
  const problems: Problem[] = [];
  const components: Component[] = [];
  for (const host of hosts) {
    const log = new Problems([host]);
    const skill = await loadSkill(log, input, file, host in SKILL_PROFILES ? (host as SkillHost) : 'unknown');
    if (skill) components.push(skill);
    // The skill is the whole package.
    problems.push(
      ...log.list.map(
        (problem): Problem => (!skill && problem.effect === 'skip' ? { ...problem, effect: 'reject' } : problem),
      ),
    );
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
  };
}
