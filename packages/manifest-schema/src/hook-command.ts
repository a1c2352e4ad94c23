import type { Snapshot } from '@plugproof/core';
import { impliedEndings } from './interpreters.ts';
import type { Located } from './model.ts';
import { expectExecutable, expectPath, inside, kindOf } from './paths.ts';
import type { Problems } from './problems.ts';
import { quote } from './shape.ts';
import { filesRun, isConditional, type ShellWord, shellCommands } from './shell-words.ts';

const ROOTED = /^\$(?:\{(\w+)\}|(\w+))\/(.*)$/s;
const ROOT_NAME = /^(?:\w+_)?PLUGIN_(?:ROOT|DIR)$/;

/**
 * Checks the bundled files that a hook runs. `roots` are the variables in which the host passes the plugin's folder.
 * With `args`, no shell is involved.
 */
export function checkHookCommand(
  log: Problems,
  files: Snapshot,
  roots: readonly string[],
  { value, at }: Located<string>,
  args?: readonly string[],
): void {
  const commands = args ? [[value, ...args].map((text) => ({ text, bare: '' }))] : shellCommands(value);
  const guarded = isConditional(commands);

  const check = (word: ShellWord, program: string | undefined) => {
    const [, braced, plain, rest] = ROOTED.exec(word.text) ?? [];
    const variable = braced ?? plain;
    if (variable === undefined || rest === undefined) {
      const path = inside(word.text);
      if (!path || guarded || kindOf(files, path) !== 'file') return;
      const message = `${quote(path)} is looked for in the user's project, not in the package`;
      log.add('skip', 'relative-path', at, message, `Write "\${CLAUDE_PLUGIN_ROOT}/${path}".`);
    } else if (roots.includes(variable)) {
      const path = /[$*?]/.test(rest) ? undefined : inside(rest);
      if (!path || (program && impliedEndings(program).some((ending) => kindOf(files, path + ending)))) return;
      if (guarded && !kindOf(files, path)) return;
      const sound =
        expectPath(log, files, path, at, 'skip') && (program || expectExecutable(log, files, path, at, 'skip'));
      const known = log.list.some((problem) => problem.kind === 'unquoted-root' && problem.at.file === at.file);
      if (sound && !known && word.bare.includes(variable)) {
        const message = `\${${variable}} is not quoted, so the hook fails when the plugin's path has a space`;
        const fix = `Put the path in double quotes, in every hook of the file: "\${${variable}}/script.sh".`;
        log.add('skip', 'unquoted-root', at, message, fix);
      }
    } else if (ROOT_NAME.test(variable) && !guarded && !value.includes(`${variable}=`)) {
      log.add(
        'skip',
        'unresolved-placeholder',
        at,
        `\${${variable}} is not set for hooks`,
        'Use ${CLAUDE_PLUGIN_ROOT}, which Codex and Claude Code both set.',
      );
    }
  };

  for (const { word, interpreter } of commands.flatMap(filesRun)) check(word, interpreter);
}
