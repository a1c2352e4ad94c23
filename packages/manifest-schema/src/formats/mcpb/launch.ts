import { type StdioLaunch, suggest, type Variable } from '@plugproof/core';
import { mapValues, type Word } from '@plugproof/core/internal';
import type { Field } from '../../field.ts';
import type { DeclaredServer, Located } from '../../model.ts';
import type { Problems } from '../../problems.ts';
import { declaredServer, optionFormat, stringsOf } from '../../servers.ts';
import { quote } from '../../shape.ts';
import { HOME, PACKAGE, PROJECT, substitute, variable, word } from '../../words.ts';

const FOLDERS = new Map<string, Word>([
  ['__dirname', PACKAGE],
  ['/', ['/']],
  ['pathSeparator', ['/']],
  ['HOME', HOME],
  ['DESKTOP', word(HOME, '/Desktop')],
  ['DOCUMENTS', word(HOME, '/Documents')],
  ['DOWNLOADS', word(HOME, '/Downloads')],
]);

const PLACEHOLDER = /\$\{([^{}]+)\}/g;
const OPTION = 'user_config.';
const WHOLE_OPTION = /^\$\{user_config\.([^{}]+)\}$/;

/** Whether an option may have no value to put in. For a whole argument, the empty text is none. */
function isLeftBlank(option: Field, isWholeArgument: boolean): boolean {
  const preset = option.get('default');
  return option.get('required').value !== true && (!preset.present || (isWholeArgument && preset.value === ''));
}

/** A platform's override replaces `command`, `args` or `env` whole. */
export function declaredFor(config: Field, platform: string): DeclaredServer {
  const override = config.get('platform_overrides', platform);
  const from = (key: string) => declaredServer(override.get(key).present ? override : config);
  return { command: from('command').command, args: from('args').args, env: from('env').env, headers: {} };
}

/** The command as Claude Desktop builds it for a user who fills in only what is required. */
export function bundleLaunch(
  declared: DeclaredServer,
  options: Field,
): { launch: StdioLaunch<Word>; variables: Variable[] } {
  const variables = new Map<string, Variable>();
  const folders = (text: string) => substitute(text, PLACEHOLDER, (_, name = '') => FOLDERS.get(name));
  const valuesOf = (key: string): Word[] | undefined => {
    const option = options.get(key);
    const preset = option.get('default');
    if (
      preset.present &&
      (preset.oneOrMany().some(({ value }) => value !== '') || option.get('required').value !== true)
    )
      return preset.oneOrMany().map(({ scalar = '' }) => folders(scalar));
    if (option.get('required').value !== true) return undefined;
    const name = Object.entries(declared.env).find(([, { value }]) => value === `\${${OPTION}${key}}`)?.[0] ?? key;
    const secret = option.get('sensitive').value === true;
    variables.set(name, { name, required: true, secret, format: optionFormat(option) });
    return [variable(name)];
  };
  const expand = ({ value }: Located<string>) =>
    substitute(value, PLACEHOLDER, (_, name = '') => {
      const isList = Array.isArray(options.get(name.slice(OPTION.length)).get('default').value);
      return name.startsWith(OPTION) && !isList ? valuesOf(name.slice(OPTION.length))?.[0] : FOLDERS.get(name);
    });
  // A list spreads only where it is a whole argument.
  const args = declared.args.flatMap((arg) => {
    const key = WHOLE_OPTION.exec(arg.value)?.[1];
    if (key === undefined) return [expand(arg)];
    return (isLeftBlank(options.get(key), true) ? undefined : valuesOf(key)) ?? [word(arg.value)];
  });
  const command = declared.command ? expand(declared.command) : [];
  const env = mapValues(declared.env, expand);
  return { launch: { kind: 'stdio', command, args, env, cwd: PROJECT }, variables: [...variables.values()] };
}

/** Placeholders that reach the server as they are written. */
export function checkPlaceholders(log: Problems, declared: DeclaredServer, options: Field): void {
  const unset: Field[] = [];
  const wholeArguments = new Set(declared.args.filter(({ value }) => WHOLE_OPTION.test(value)));
  let hasWhole = false;
  for (const text of stringsOf(declared)) {
    const { value, at } = text;
    for (const [written, name = ''] of value.matchAll(PLACEHOLDER)) {
      if (FOLDERS.has(name)) continue;
      const option = options.get(name.slice(OPTION.length));
      if (name.startsWith(OPTION) && option.present) {
        const isWhole = wholeArguments.has(text);
        if (isLeftBlank(option, isWhole)) {
          unset.push(option);
          hasWhole ||= isWhole;
        }
        continue;
      }
      const near = suggest(name, [...FOLDERS.keys(), ...options.members().map((known) => OPTION + known.name)]);
      const fix = near
        ? `Did you mean \${${near}}?`
        : 'Use ${__dirname}, or a ${user_config.KEY} that "user_config" declares.';
      const effect = near || name.startsWith(OPTION) ? 'skip' : 'objection';
      log.add(effect, 'unresolved-placeholder', at, `nothing replaces ${quote(written)}`, fix);
    }
  }
  const [first] = unset;
  if (!first) return;
  const names = [...new Set(unset.map(({ name }) => quote(name)))].join(', ');
  const message = `left blank, ${names} will reach the server as the text \${user_config.…}`;
  const fix = hasWhole
    ? 'A whole argument needs a "default" that is not empty. Or pass the setting in "env", with the default "".'
    : 'Give each a "default", even "".';
  log.add('objection', 'unresolved-placeholder', first.keyAt, message, fix);
}
