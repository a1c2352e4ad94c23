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
const FORMATS: Readonly<Record<string, Variable['format']>> = {
  number: 'number',
  boolean: 'boolean',
  directory: 'folder',
  file: 'file',
};
const OTHER_ROOT = /^(?:(?:CODEX_|CURSOR_)?PLUGIN_ROOT|CLAUDE_PLUGIN_DIR|extensionPath|__dirname)$/;

/** Makes Claude Code's substitutions in the strings of one server, and gathers what the user must supply. */
export class Substitution {
  readonly variables = new Map<string, Variable>();

  constructor(
    private readonly log: Problems,
    private readonly options: Field,
  ) {}

  /** `launches`: the string is the command or one of its arguments, which no shell expands. */
  expand({ value, at }: Located<string>, launches = false): string {
    const unresolved = (effect: 'skip' | 'objection', written: string) =>
      this.log.add(
        effect,
        'unresolved-placeholder',
        at,
        `${written} is not replaced, and arrives as written`,
        'Write ${CLAUDE_PLUGIN_ROOT}.',
      );
    if (launches && value.startsWith('$CLAUDE_PLUGIN_ROOT/')) unresolved('skip', '$CLAUDE_PLUGIN_ROOT');
    return value.replace(
      /\$\{([\w.]+)(?::-((?:[^{}]|\{\w+\}){0,2000}))?\}/g,
      (written, name: string, fallback?: string) => {
        if (Object.hasOwn(HOST_VARIABLES, name)) return HOST_VARIABLES[name] ?? written;
        if (name.startsWith('user_config.'))
          return this.option(name.slice('user_config.'.length), { value: written, at });
        if (name === 'HOME' || name === 'PWD') return name === 'HOME' ? PLACES.home : PLACES.project;
        if (fallback !== undefined) {
          const inner = this.expand({ value: fallback, at });
          return inner !== fallback || OTHER_ROOT.test(name)
            ? inner
            : this.use({ name, required: false, default: fallback });
        }
        if (!OTHER_ROOT.test(name)) return this.use({ name, required: true });
        unresolved(launches ? 'skip' : 'objection', written);
        return written;
      },
    );
  }

  private option(key: string, { value, at }: Located<string>): string {
    const option = this.options.get(key);
    if (!option.present) {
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
    return this.use({
      name: key,
      required: preset === undefined && option.get('required').value === true,
      secret: option.get('sensitive').value === true,
      default: preset === undefined ? (option.get('required').value === true ? undefined : '') : String(preset),
      format: FORMATS[option.get('type').text ?? ''],
    });
  }

  private use(variable: Variable): string {
    if (!this.variables.get(variable.name)?.required) this.variables.set(variable.name, variable);
    return variableRef(variable.name);
  }
}
