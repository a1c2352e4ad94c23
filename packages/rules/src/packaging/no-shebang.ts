import { INSTALL_SCRIPTS } from '@plugproof/core';
import { defineRule } from '../rule.ts';
import { firstLine } from './code/started.ts';
import { binsOf, hasScript } from './npm-package.ts';

/** ELF, Mach-O and Windows programs. */
const NATIVE = /^(?:\x7fELF|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|MZ)/;

export const noShebang = defineRule({
  id: 'packaging/no-shebang',
  severity: 'error',
  summary: "A package's command does not start with #!",
  why: 'The shell runs the JavaScript as shell commands, and Windows opens it in an editor.',
  fix: 'Make #!/usr/bin/env node the first line of the file.',
  needs: ['target'],
  *check({ target }) {
    for (const { name, path, severity } of binsOf(target)) {
      const line = target.packed && firstLine(target.packed, path);
      if (line === undefined || line.startsWith('#!') || NATIVE.test(line) || /\.(?:sh|cmd|bat|ps1|exe)$/i.test(path))
        continue;
      // A stand-in, which the install script replaces with a program for the platform.
      if (!/\.[cm]?[jt]s$/.test(path) && hasScript(target, INSTALL_SCRIPTS)) continue;
      const at = { file: path, line: 1 };
      yield line.startsWith('\xef\xbb\xbf#!')
        ? {
            message: `the command ${name} has a byte-order mark before its #! line`,
            at,
            severity,
            fix: 'Save it as UTF-8 without a mark.',
          }
        : { message: `the command ${name} has no #! line`, at, severity };
    }
  },
});
