import { isPluginFormat } from '@plugproof/manifest-schema/internal';
import { foldAlike } from '../hooks/fold.ts';
import { defineRule, type Hit } from '../rule.ts';
import { distinctServers } from '../security/declared.ts';

const CMD = /^(?:.*[/\\])?cmd(?:\.exe)?$/i;

export const windowsOnly = defineRule({
  id: 'compatibility/windows-only',
  severity: 'warning',
  summary: 'A plugin starts a server or hook through cmd',
  why: "A plugin has one command for all platforms, and macOS and Linux have no cmd. In a user's own configuration, `cmd /c` passes.",
  fix: 'Name the program itself, or start a script of the plugin with node.',
  needs: ['target'],
  *check({ target }) {
    for (const { name: server, format, declared } of distinctServers(target)) {
      const { command } = declared;
      if (command && isPluginFormat(format) && CMD.test(command.value))
        yield { message: 'the server is started through cmd, which only Windows has', at: command.at, server };
    }
    const hooks = target.hooks.flatMap(({ event, command, ofProject }): Hit[] => {
      const program = command?.value.trimStart().split(' ', 1)[0] ?? '';
      if (!command || ofProject || !CMD.test(program) || command.value.includes('||')) return [];
      return [{ message: `the ${event} hook is started through cmd, which only Windows has`, at: command.at }];
    });
    yield* foldAlike(hooks);
  },
});
