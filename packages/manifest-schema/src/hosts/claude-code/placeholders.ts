import type { Variable } from '@plugproof/core';
import { spell, type Word } from '@plugproof/core/internal';
import type { Field } from '../../field.ts';
import type { Located } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { optionFormat } from '../../servers.ts';
import { DATA, HOME, PACKAGE, PROJECT, substitute, variable, word } from '../../words.ts';

/** Claude Code replaces these in a server's entry, and also sets them in its environment. */
export const HOST_VARIABLES: Readonly<Record<string, Word>> = {
  CLAUDE_PLUGIN_ROOT: PACKAGE,
  CLAUDE_PLUGIN_DATA: DATA,
  CLAUDE_PROJECT_DIR: PROJECT,
};
/** What every user's environment has. */
const AMBIENT: Readonly<Record<string, Word>> = {
  HOME: HOME,
  PWD: PROJECT,
  PATH: ['/usr/local/bin:/usr/bin:/bin'],
};

const OTHER_ROOT = /^(?:(?:CODEX_|CURSOR_)?PLUGIN_ROOT|CLAUDE_PLUGIN_DIR|extensionPath|__dirname)$/;

/** `word`: the command or an argument. `code`: an inline script, whose own `${…}` are left for its interpreter. */
export type StringRole = 'word' | 'code' | 'value';

/** Makes Claude Code's substitutions in the strings of one server, and gathers what the user must supply. */
export class ClaudeSubstitution {
  readonly variables = new Map<string, Variable>();
  /** False once a placeholder was left where the server cannot start with it. */
  starts = true;

  /** `options` are the members of the plugin's `userConfig`. */
  constructor(
    private readonly log: Problems,
    private readonly options: readonly Field[],
  ) {}

  expand({ value, at }: Located<string>, role: StringRole = 'value'): Word {
    const leave = (written: string) => {
      if (role === 'code' || !this.starts) return undefined;
      if (role === 'word') this.starts = false;
      const message = `${written} is not replaced, and arrives as written`;
      this.log.add(
        role === 'word' ? 'skip' : 'objection',
        'unresolved-placeholder',
        at,
        message,
        'Write ${CLAUDE_PLUGIN_ROOT}.',
      );
      return undefined;
    };
    if (value.startsWith('$CLAUDE_PLUGIN_ROOT')) leave('$CLAUDE_PLUGIN_ROOT');
    return substitute(value, /\$\{([\w.]+)(?::-((?:[^{}]|\{\w+\}){0,2000}))?\}/g, (written, name = '', fallback) => {
      if (name.startsWith('user_config.'))
        return this.option(name.slice('user_config.'.length), { value: written, at });
      if (Object.hasOwn(AMBIENT, name)) return AMBIENT[name];
      const isHosts = Object.hasOwn(HOST_VARIABLES, name);
      if (fallback !== undefined) {
        // With a default, even the host's own variables are looked up in the user's environment, which lacks them.
        const inner = this.expand({ value: fallback, at }, role);
        return isHosts || OTHER_ROOT.test(name) || spell(inner) !== fallback
          ? inner
          : this.use({ name, required: false, default: fallback });
      }
      if (isHosts) return HOST_VARIABLES[name];
      return role === 'code' || OTHER_ROOT.test(name) ? leave(written) : this.use({ name, required: true });
    });
  }

  private option(key: string, { value, at }: Located<string>): Word {
    const option = this.options.find(({ name }) => name === key);
    if (!option) {
      this.log.add(
        'skip',
        'unresolved-placeholder',
        at,
        `${value} names no option of the plugin`,
        `Declare "${key}" under "userConfig".`,
      );
      return word(value);
    }
    const preset = option.get('default');
    const required = !preset.present && option.get('required').value === true;
    return this.use({
      name: key,
      required,
      secret: option.get('sensitive').value === true,
      default: required
        ? undefined
        : (preset.scalar ??
          preset
            .items()
            .map(({ text }) => text)
            .join(',')),
      format: optionFormat(option),
    });
  }

  private use(used: Variable): Word {
    if (!this.variables.get(used.name)?.required) this.variables.set(used.name, used);
    return variable(used.name);
  }
}
