import { posix } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { textOf } from '@plugproof/manifest-schema';
import { defineRule } from '../rule.ts';
import { firstLine, isShellScript, startedFiles } from './code/started.ts';

export const lineEndings = defineRule({
  id: 'packaging/line-endings',
  severity: 'warning',
  summary: "Git may convert the line endings of a plugin's shell script",
  why: 'Hosts install a plugin by cloning it. Git for Windows converts text to CRLF unless .gitattributes says otherwise, and the script then fails in bash.',
  fix: 'Add "* text=auto eol=lf" to .gitattributes.',
  needs: ['target'],
  *check({ target }) {
    const { tree, dir, origin, packed } = target;
    if (origin !== 'folder') return;
    const exposed = startedFiles(target).find(
      (started) =>
        started.files !== packed &&
        isShellScript(started) &&
        !firstLine(started.files, started.path)?.endsWith('\r') &&
        !keepsLf(tree, posix.join(dir, started.path)),
    );
    // Below the top of the repository, the attributes that count may be out of sight.
    if (exposed && tree.leftOut('.git')) {
      yield {
        message: `nothing keeps the LF line endings of ${exposed.path} in a clone on Windows`,
        at: { file: exposed.path, line: 1 },
      };
    }
  },
});

function keepsLf(tree: Snapshot, path: string): boolean {
  const parts = path.split('/');
  return parts.some((_, depth) => {
    const text = textOf(tree, [...parts.slice(0, depth), '.gitattributes'].join('/')) ?? '';
    const rest = `/${parts.slice(depth).join('/')}`;
    const patterns = [...text.matchAll(/^([^#\s]\S*)(?=[ \t]).*[ \t](?:eol=lf|-text|binary)\b/gm)];
    return patterns.some(([, pattern = '']) => mayMatch(pattern, rest));
  });
}

/** A loose match, which errs towards no finding: the pattern's literal parts come in order and end with the path. */
function mayMatch(pattern: string, path: string): boolean {
  const pieces = pattern.split(/\/?\*+\/?|\?|\[[^\]]*\]/);
  let at = 0;
  for (const piece of pieces) {
    at = path.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return path.endsWith(pieces.at(-1) ?? '');
}
