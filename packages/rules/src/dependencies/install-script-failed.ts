import { defineRule } from '../rule.ts';

export const installScriptFailed = defineRule({
  id: 'dependencies/install-script-failed',
  severity: 'error',
  summary: 'An install script fails',
  why: 'npm then gives up the whole install, so npx never starts the server; so does uv when a Python build fails. A script that only lacked the network, or a program of the machine, is listed as not checked instead.',
  fix: 'Publish every file and dependency that the script needs, or do its work before publishing.',
  needs: ['actor', 'failedScript'],
  *check({ actor: { name, at, key }, failedScript: { ending, words } }) {
    yield { at, key, message: `${name} ${ending}, so the package cannot be installed`, detail: words };
  },
});
