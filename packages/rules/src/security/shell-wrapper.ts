import { defineRule } from '../rule.ts';
import { distinctServers } from './declared.ts';
import { findDangers } from './detect/commands.ts';

export const shellWrapper = defineRule({
  id: 'security/shell-wrapper',
  severity: 'warning',
  summary: 'A server is started through a shell command line',
  why: 'The shell reads every value that the host substitutes as code, the real program is hidden from review, and it fails where that shell is missing. A script file, and the usual `cmd /c npx NAME` of Windows, pass.',
  fix: 'Name the program in `command` and its arguments in `args`, or ship a script.',
  needs: ['target'],
  *check({ target }) {
    for (const { name: server, declared } of distinctServers(target)) {
      const words = [declared.command, ...declared.args].flatMap((word) => word?.value ?? []);
      const line = words.join(' ');
      if (!/ [-/][a-z]{0,3}[cCkK]/.test(line)) continue;
      const [, shell, flag, rest = ''] =
        /^(?:\S*\benv )?(?:\S*[/\\])?((?:ba|z|da|k|fi)?sh|cmd|powershell|pwsh)(?:\.exe)? (?:[-/]\S+ (?:Bypass )?){0,5}?(-[a-z]{0,3}c|\/[ck]|-Command) (.*)/is.exec(
          line,
        ) ?? [];
      if (!shell || !declared.command || findDangers(line).length > 0) continue;
      if (shell.toLowerCase() === 'cmd' && !/[&|<>]/.test(rest)) continue;
      yield { message: `the server is started through ${shell} ${flag}`, at: declared.command.at, server };
    }
  },
});
