import { chooseScript, pythonPackageOf } from '@plugproof/manifest-schema/internal';
import { defineRule } from '../rule.ts';

export const noConsoleScript = defineRule({
  id: 'packaging/no-console-script',
  severity: 'error',
  summary: 'A Python package has no command for uvx to start',
  why: '`uvx NAME` starts the script that is called NAME, and fails if there is none. It is a warning when no server.json promises that command and the server can be started in another way.',
  fix: 'Add the command under [project.scripts] in pyproject.toml.',
  needs: ['target'],
  *check({ target }) {
    const { name = '', scripts, listedCommand } = pythonPackageOf(target) ?? {};
    const server = target.readings.find(({ format }) => format === 'python')?.servers[0];
    if (!scripts || !server || scripts.some((script) => script.name === (listedCommand ?? script.name))) return;
    const { at } = server;
    const other = chooseScript(scripts, name);
    if (other) {
      const message = `server.json has clients start "${listedCommand}", but the package's script is "${other.name}"`;
      const fix = `Add ${listedCommand} = "${other.module}:${other.callable}" under [project.scripts].`;
      yield { message, at, fix };
      return;
    }
    yield {
      message: `${name} has no console script, so uvx ${name} cannot start it`,
      at,
      fix: `Add ${name} = "MODULE:FUNCTION" under [project.scripts].`,
      severity: listedCommand === undefined && server.launch ? 'warning' : 'error',
    };
  },
});
