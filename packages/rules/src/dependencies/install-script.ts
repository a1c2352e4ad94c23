import { INSTALL_SCRIPTS, truncate } from '@plugproof/core';
import { inManifest, shippedManifest } from '../packaging/npm-package.ts';
import { defineRule } from '../rule.ts';
import { objectOf } from '../values.ts';
import { shipsPackageJson } from './requirements.ts';

export const installScript = defineRule({
  id: 'dependencies/install-script',
  severity: 'warning',
  summary: 'The package runs a script when it is installed',
  why: "It runs with all the user's rights before anyone has approved a tool, and not at all where scripts are off, as they are in pnpm, Bun and Claude Code. When `gate` sees it fail, that error takes the place of this warning.",
  fix: 'Do the work before publishing, or when the server first needs it.',
  needs: ['target'],
  *check({ target }) {
    // A bundle is packed with its modules in place, so its scripts ran for its author alone.
    if (!shipsPackageJson(target) || (!target.packed && target.formats.includes('mcpb'))) return;
    const { scripts, gypfile } = shippedManifest(target);
    const commands = objectOf(scripts);
    const declared = INSTALL_SCRIPTS.filter((name) => typeof commands[name] === 'string' && commands[name]);
    for (const name of declared) {
      const when = target.packed ? 'runs on install' : 'does not run when a host installs the plugin';
      const message = `"${name}" ${when}: ${truncate(String(commands[name]), 80)}`;
      yield { message, at: inManifest('scripts', name) };
    }
    if (target.packed?.entry('binding.gyp') && gypfile !== false && declared.every((name) => name === 'postinstall')) {
      yield { message: 'binding.gyp makes npm run node-gyp on install', at: { file: 'binding.gyp' } };
    }
  },
});
