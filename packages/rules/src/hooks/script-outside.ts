import { defineRule, type Hit } from '../rule.ts';
import { foldAlike } from './fold.ts';
import { skillScripts } from './skill-scripts.ts';

export const scriptOutside = defineRule({
  id: 'hooks/script-outside',
  severity: 'error',
  summary: 'A skill or command runs a script that lies outside the plugin',
  why: "Hosts install a copy of the plugin's folder alone. The path works in the checkout, and for no user.",
  fix: 'Move the script into the plugin.',
  needs: ['target'],
  check({ target }) {
    const hits = skillScripts(target)
      .filter(({ rooted, path }) => rooted && path === undefined)
      .map(
        ({ written, at, component }): Hit => ({
          message: `the ${component.kind} runs ${written}, which is outside the plugin`,
          at,
          key: written,
          hosts: component.hosts,
        }),
      );
    return foldAlike(hits);
  },
});
