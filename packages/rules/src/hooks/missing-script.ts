import type { Target } from '@plugproof/manifest-schema';
import { impliedEndings, inside, kindOf, leadsOut, parentOf, realSpelling } from '@plugproof/manifest-schema/internal';
import { defineRule, type Hit } from '../rule.ts';
import { foldAlike } from './fold.ts';
import { type SkillScript, skillScripts } from './skill-scripts.ts';

/** A name that the reader is to replace, such as `script-name.sh` or `path/to/tool.py`. */
const PLACEHOLDER =
  /(?:^|\/)(?:(?:my|your|some)[-_]|path\/to\/|(?:(?:script|skill|file|tool)[-_]?name|name|script|example|foo|bar|xxx)[./])/i;

export const missingScript = defineRule({
  id: 'hooks/missing-script',
  severity: 'warning',
  summary: 'A skill or command tells the model to run a script that does not ship',
  why: 'That step fails for every user. It is an error when the script is in the working tree and git ignores it, since it then cannot be a mere example.',
  fix: 'Ship the script, or correct the path.',
  needs: ['target'],
  check({ target }) {
    // The readers report the scripts of inline shell, and a missing file in a folder that is there.
    const reported = new Set(target.problems.map(({ missing }) => missing));
    const scripts = skillScripts(target).filter(({ inline, path }) => !inline && !(path && reported.has(path)));
    return foldAlike(scripts.flatMap((script) => judge(target, script)));
  },
});

function judge({ files }: Target, { written, rooted, path: own, interpreter = '', at, component }: SkillScript): Hit[] {
  const path = rooted ? own : inside(written, parentOf(component.file));
  if (!path || leadsOut(files, path)) return [];
  if (['', ...impliedEndings(interpreter)].some((ending) => kindOf(files, path + ending))) return [];
  const leftOut = files.leftOut(path);
  // A relative path may mean a file of the user's project. The readers report a rooted one that is there in some way.
  if (rooted ? leftOut || realSpelling(files, path) : !leftOut || component.kind !== 'skill') return [];
  if (!leftOut && PLACEHOLDER.test(path)) return [];
  const why = leftOut ? 'is in the working tree, but users will not get it' : 'does not exist';
  return [
    {
      message: `the ${component.kind} runs ${path}, which ${why}`,
      at,
      hosts: component.hosts,
      severity: leftOut ? 'error' : 'warning',
      key: parentOf(path),
    },
  ];
}
