import { some } from '../packaging/npm-package.ts';
import { defineRule } from '../rule.ts';
import { requirementsOf } from './requirements.ts';

export const unboundedRange = defineRule({
  id: 'dependencies/unbounded-range',
  severity: 'warning',
  summary: 'A dependency has no upper bound',
  why: 'Users get the next major version on the day that it appears, while your lockfile hides the break. Python projects commonly give lower bounds alone, so there only a bare name is noted.',
  fix: 'Give a range that stops before the next major version, such as ^1.2.0.',
  needs: ['target'],
  *check({ target }) {
    const loose = requirementsOf(target).filter(
      ({ reach, isSdk, isPeer }) => !isSdk && !isPeer && (reach === 'any' || reach === 'open'),
    );
    const npm = loose.filter(({ ecosystem }) => ecosystem === 'npm');
    const python = loose.filter(({ ecosystem, reach }) => ecosystem === 'python' && reach === 'any');
    if (npm[0]) {
      const names = npm.map(({ name, specifier }) => `${name} "${specifier}"`);
      yield { message: `any later version will do for ${some(names)}`, at: npm[0].at, key: 'npm' };
    }
    if (python[0]) {
      const message = `any version at all will do for ${some(python.map(({ name }) => name))}`;
      yield { message, at: python[0].at, key: 'python', severity: 'note', fix: 'Give a range, such as >=1.2,<2.' };
    }
  },
});
