import { defineRule } from '../rule.ts';
import { requirementsOf } from './requirements.ts';

export const uncappedSdk = defineRule({
  id: 'dependencies/uncapped-sdk',
  severity: 'warning',
  summary: 'The MCP SDK has no upper bound',
  why: 'Its major versions move and drop modules. When one appears, every fresh install of every old release stops at its first import.',
  fix: 'Stop the range before the next major version.',
  needs: ['target'],
  *check({ target }) {
    for (const { name, specifier, at, reach, isSdk, ecosystem } of requirementsOf(target)) {
      if (!isSdk || (reach !== 'open' && reach !== 'any')) continue;
      const [least, major] = /(\d+)(?:\.\d+)*/.exec(specifier) ?? [];
      const capped = ecosystem === 'npm' ? `^${least}` : `${specifier},<${Number(major) + 1}`;
      const message = `${name}${specifier && ` "${specifier}"`} takes the next major version of the SDK too`;
      yield { message, at, key: name, fix: least && `Write "${capped}".` };
    }
  },
});
