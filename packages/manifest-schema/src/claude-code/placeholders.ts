import { PLACES, type Variable, variableRef } from '@plugproof/core';
import type { Field } from '../field.ts';
import type { Located } from '../model.ts';
import type { Problems } from '../problems.ts';

/** Claude Code replaces these in a server's entry, and also sets them in its environment. */
export const HOST_VARIABLES: Readonly<Record<string, string>> = {
  CLAUDE_PLUGIN_ROOT: PLACES.package,
  CLAUDE_PLUGIN_DATA: PLACES.data,
  CLAUDE_PROJECT_DIR: PLACES.project,
};
/** What every user's environment has. */
const AMBIENT: Readonly<Record<string, string>> = {
  HOME: PLACES.home,
  PWD: PLACES.project,
  PATH: '/usr/local/bin:/usr/bin:/bin',
};
const FORMATS: Readonly<Record<string, Variable['format']>> = {
  number: 'number',
  boolean: 'boolean',
  directory: 'folder',
  file: 'file',
};
const OTHER_ROOT = /^(?:(?:CODEX_|CURSOR_)?PLUGIN_ROOT|CLAUDE_PLUGIN_DIR|extensionPath|__dirname)$/;

/** `word`: the command or an argument. `code`: an inline script, whose own `${…}` are left for its interpreter. */
export type Role = 'word' | 'code' | 'value';

/** Makes Claude Code's substitutions in the strings of one server, and gathers what the user must supply. */
export class Substitution {
  readonly variables = new Map<string, Variable>();
  /** False once a placeholder was left where the server cannot start with it. */
  starts = true;

  /** `options` are the members of the plugin's `userConfig`. */
  constructor(
    private readonly log: Problems,
    private readonly options: readonly Field[],
  ) {}

  expand({ value, at }: Located<string>, role: Role = 'value'): string {
    const leave = (written: string) => {
      if (role === 'code' || !this.starts) return written;
      if (role === 'word') this.starts = false;
      const message = `${written} is not replaced, and arrives as written`;
      this.log.add(
        role === 'word' ? 'skip' : 'objection',
        'unresolved-placeholder',
        at,
        message,
        'Write ${CLAUDE_PLUGIN_ROOT}.',
      );
      return written;
    };
    if (value.startsWith('$CLAUDE_PLUGIN_ROOT')) leave('$CLAUDE_PLUGIN_ROOT');
    return value.replace(
      /\$\{([\w.]+)(?::-((?:[^{}]|\{\w+\}){0,2000}))?\}/g,
      (written, name: string, fallback?: string) => {
        if (name.startsWith('user_config.'))
          return this.option(name.slice('user_config.'.length), { value: written, at });
        if (Object.hasOwn(AMBIENT, name)) return AMBIENT[name] ?? written;
        const isHosts = Object.hasOwn(HOST_VARIABLES, name);
        if (fallback !== undefined) {
          // With a default, even the host's own variables are looked up in the user's environment, which lacks them.
          const inner = this.expand({ value: fallback, at }, role);
          return isHosts || OTHER_ROOT.test(name) || inner !== fallback
            ? inner
            : this.use({ name, required: false, default: fallback });
        }
        if (isHosts) return HOST_VARIABLES[name] ?? written;
        return role === 'code' || OTHER_ROOT.test(name) ? leave(written) : this.use({ name, required: true });
      },
    );
  }

  private option(key: string, { value, at }: Located<string>): string {
    const option = this.options.find(({ name }) => name === key);
    if (!option) {
      this.log.add(
        'skip',
        'unresolved-placeholder',
        at,
        `${value} names no option of the plugin`,
        `Declare "${key}" under "userConfig".`,
      );
      return value;
    }
    const preset = option.get('default').value;
    const required = preset === undefined && option.get('required').value === true;
    return this.use({
      name: key,
      required,
      secret: option.get('sensitive').value === true,
      default: required
        ? undefined
        : typeof preset === 'object'
          ? option
              .get('default')
              .items()
              .map(({ text }) => text)
              .join(',')
          : String(preset ?? ''),
      format: FORMATS[option.get('type').text ?? ''],
    });
  }

  private use(variable: Variable): string {
    if (!this.variables.get(variable.name)?.required) this.variables.set(variable.name, variable);
    return variableRef(variable.name);
  }
}
