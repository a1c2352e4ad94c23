import type { Target } from '@plugproof/manifest-schema';
import { componentText, inside, kindOf, parentOf } from '@plugproof/manifest-schema/internal';
import { defineRule, type Hit } from '../rule.ts';
import { foldAlike } from './fold.ts';
import { HOST_FOLDER, type SkillScript, skillScripts } from './skill-scripts.ts';

export const projectPath = defineRule({
  id: 'hooks/project-path',
  severity: 'warning',
  summary: "A skill or command names the plugin's own script by a path in the project",
  why: "Commands run in the user's project, and an installed plugin lies in the host's cache. The model may go and look for the script. Inline shell cannot, so there it is an error.",
  fix: 'Name it from "${CLAUDE_PLUGIN_ROOT}".',
  needs: ['target'],
  check: ({ target }) =>
    foldAlike(skillScripts(target).flatMap((script) => (script.rooted ? [] : judge(target, script)))),
});

const PROJECT = /^(?:\$\{?CLAUDE_PROJECT_DIR\}?|\.)\//;
const COPIED = new RegExp(`^(?:(?:~|\\$\\{?HOME\\}?)/)?${HOST_FOLDER.source}`);

function judge({ files, dir }: Target, { written, inline, at, component }: SkillScript): Hit[] {
  const relative = written.replace(PROJECT, '');
  const below = (prefix: string | undefined) =>
    prefix && relative.startsWith(prefix) ? [inside(relative.slice(prefix.length))] : [];
  const meant = [
    ...below(COPIED.exec(relative)?.[0]),
    ...below(dir && `${dir}/`),
    // The model is told where a skill's folder is, and reads a relative path from there. The shell is not.
    ...(inline ? [inside(relative, parentOf(component.file)), inside(relative)] : []),
  ].find((path) => path && kindOf(files, path) === 'file');
  // A text that also has the right path offers this one for a copy that was made by hand.
  if (!meant || (!inline && componentText(files, component.file).includes(`_ROOT}/${meant}`))) return [];
  const own = `${parentOf(component.file)}/`;
  const fromSkill = !inline && component.kind === 'skill' && meant.startsWith(own);
  return [
    {
      message: `the ${component.kind} runs ${written}, but an installed plugin is not there`,
      at,
      hosts: component.hosts,
      key: inline ? 'inline' : 'instructed',
      severity: inline ? 'error' : 'warning',
      fix: fromSkill
        ? `Write ${meant.slice(own.length)}, which is read from the skill's folder.`
        : `Write "\${CLAUDE_PLUGIN_ROOT}/${meant}".`,
    },
  ];
}
