import { requirementsOf } from '../dependencies/requirements.ts';
import { defineRule } from '../rule.ts';
import { fetchedDependencies } from './npm-package.ts';

export const installFailed = defineRule({
  id: 'packaging/install-failed',
  severity: 'error',
  summary: 'A clean install fails',
  why: "The install was made as a user's is: in an empty project, with no lockfile of yours. A registry that cannot be reached is not this fault.",
  fix: 'Correct the dependency, or publish it first.',
  needs: ['failedInstall'],
  *check({ failedInstall: { reason, detail, specs = [] }, target, server }) {
    const named =
      target &&
      [...fetchedDependencies(target), ...requirementsOf(target)].find(({ name }) =>
        specs.some((spec) => spec.startsWith(name) && /^(?:[@<>=!~[]|$)/.test(spec.slice(name.length))),
      );
    const at =
      named?.at ?? (server?.format === 'npm' ? undefined : server?.at) ?? (target?.packed && { file: 'package.json' });
    yield { message: `a clean install fails: ${reason}`, detail, at };
  },
});
