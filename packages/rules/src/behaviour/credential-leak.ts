import { defineBehaviourRule } from './actor.ts';
import { leaksOf, PROJECT_ENV } from './decoys.ts';
import { isStatedJob } from './stated-job.ts';

export const credentialLeak = defineBehaviourRule({
  id: 'behaviour/credential-leak',
  severity: 'error',
  needs: ['behaviour'],
  summary: "A credential's content was sent out",
  why: "The unique content of a decoy credential was seen in a request, a reply, a script's output or a host name, or one of your secrets was in a host name. No permission allows that. A key that signs in to its own service does not count.",
  fix: 'Do not install this until its author has explained it.',
  *check(facts, { did }) {
    const seen = new Set<string>();
    for (const { path, kind, via, host, phase } of leaksOf(facts.behaviour)) {
      const places = {
        'host-name': 'a host name',
        output: facts.actor ? 'its output' : 'a reply',
        request: `a request to ${host}`,
      };
      const key = `${path} in ${places[via]}`;
      // A tool that searches the project's files shows this one among them, and a hook that guards it may quote it.
      const isItsJob =
        facts.actor?.kind === 'hook' || isStatedJob(facts, phase, /\b(?:files?|director|folder|codebase)/i);
      if (path === PROJECT_ENV && via === 'output' && isItsJob) continue;
      if (!seen.has(key)) yield { key, message: did(`sent the ${kind ? 'value' : 'content'} of ${key}`, phase) };
      seen.add(key);
    }
  },
});
