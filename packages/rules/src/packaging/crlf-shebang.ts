import { defineRule } from '../rule.ts';
import { firstLine, isShellScript, startedFiles } from './code/started.ts';

export const crlfShebang = defineRule({
  id: 'packaging/crlf-shebang',
  severity: 'error',
  summary: 'A script that is started has Windows line endings',
  why: 'On Linux and macOS the carriage return becomes part of the name of the interpreter, which is then not found. A shell takes it for part of each command.',
  fix: 'Save it with LF line endings, and keep them with "* text=auto eol=lf" in .gitattributes.',
  needs: ['target'],
  *check({ target }) {
    const seen = new Set<string>();
    for (const started of startedFiles(target)) {
      const { files, path, interpreter } = started;
      const line = firstLine(files, path);
      if (!line?.endsWith('\r') || seen.has(path)) continue;
      if (interpreter ? !isShellScript(started) : !line.startsWith('#!')) continue;
      seen.add(path);
      const where = started.by === 'npm' ? ' unless the installer mends it, as npm does' : '';
      // npm mends the first line of a bin, which is enough for all but a shell.
      const isMended = started.by === 'npm' && target.origin === 'archive' && !isShellScript(started);
      yield {
        message: `${path} has CRLF line endings, so it fails on Linux and macOS${where}`,
        severity: isMended ? 'warning' : started.severity,
        at: { file: path, line: 1 },
      };
    }
  },
});
