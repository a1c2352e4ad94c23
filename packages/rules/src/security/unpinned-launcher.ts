import { type Place, toPointer, valueAt } from '@plugproof/core';
import { parseImageReference } from '@plugproof/core/internal';
import { imagesListedBy } from '@plugproof/manifest-schema/internal';
import { defineRule, type Hit } from '../rule.ts';
import { distinctServers } from './declared.ts';
import { findUnpinned, type Unpinned } from './detect/launchers.ts';

export const unpinnedLauncher = defineRule({
  id: 'security/unpinned-launcher',
  severity: 'warning',
  summary: 'A launcher fetches a package without one exact version',
  why: 'Users run whatever is newest, or an old copy from a cache, so the code that was reviewed is not the code that runs.',
  fix: 'Give one exact version.',
  needs: ['target'],
  *check({ target }) {
    for (const { name: server, format, declared } of distinctServers(target)) {
      // The registry has rules of its own for the versions in an entry.
      if (!declared.command || format === 'server-json') continue;
      const found = findUnpinned([declared.command, ...declared.args].map(({ value }) => value));
      const installed = found && declared.cwd && valueAt(target.packageJson, toPointer('dependencies', found.spec));
      if (found && !installed) yield { ...hit(found, declared.args[found.arg]?.at), server };
    }
    for (const { value, at } of imagesListedBy(target)?.identifiers ?? []) {
      // An identifier with no tag at all breaks one of those rules.
      const found = /:[\w.-]+$/.test(value) && parseImageReference(value) && findUnpinned(['docker', 'run', value]);
      if (found) yield hit(found, at);
    }
    for (const { command } of target.hooks) {
      // Without these, `npx NAME` in a hook means the project's own copy of a tool.
      const fetching = command?.value
        .split(/[;&|]+/)
        .filter((part) => /\s(?:-y|--yes|dlx)\s|@latest|\b(?:uvx|pipx)\s/.test(part));
      const [found] = (fetching ?? []).flatMap(
        (part) => findUnpinned(part.replace(/["']/g, '').trim().split(/\s+/)) ?? [],
      );
      if (found) yield hit(found, command?.at);
    }
  },
});

const hit = ({ spec, pinned }: Unpinned, at?: Place): Hit => ({
  message: `${spec} is fetched without an exact version`,
  at,
  fix: `Write ${pinned}.`,
});
