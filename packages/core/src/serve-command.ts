import { readLauncher } from './launcher.ts';

/** What a host's entry asks of `plugproof serve`. */
export interface ServeCommand {
  readonly name: string;
  /** As it was written, so it may be relative or hold a host's variable. */
  readonly lock?: string;
}

/**
 * What a command would serve, or undefined unless all that it does is `plugproof serve NAME`.
 * Only the words are read: whether the file that they name is plugproof is for the caller to find out.
 */
export function readServeCommand(command: string, args: readonly string[]): ServeCommand | undefined {
  if (!args.some((arg) => arg.includes('serve'))) return undefined;
  const [verb, ...rest] = argumentsOfCli(withoutShell([command, ...args])) ?? [];
  return verb === 'serve' ? readArguments(rest) : undefined;
}

const fileName = (path: string) => (path.split(/[/\\]/).at(-1) ?? '').toLowerCase();
const programName = (path: string) => fileName(path).replace(/\.(?:cmd|exe|bat|ps1)$/, '');

/** A plugin's or a project's own script may have any name, so such a path counts only where a package manager put it. */
const isOwnFile = (path: string) =>
  /[/\\]/.test(path) &&
  !/^(?:[/\\~]|[a-z]:[/\\]|\$\{?(?:env:)?(?:HOME|userHome)\b|%\w+%|<(?:env:)?home>)/i.test(path) &&
  !/(?:^|[/\\])node_modules[/\\](?:\.bin|plugproof[/\\]dist)[/\\][^/\\]+$/.test(path);

const isCli = (path: string) => ['plugproof', 'plugproof.cjs'].includes(programName(path)) && !isOwnFile(path);

/** The command that `sh -c` or `cmd /c` runs, when that is one command of plain words. Any other is left as it is. */
function withoutShell(words: readonly string[]): readonly string[] {
  const [shell = '', flag = '', ...rest] = words;
  const isCmd = programName(shell) === 'cmd' && /^\/c$/i.test(flag);
  const isPosix = /^(?:ba|da|z)?sh$/.test(programName(shell)) && flag === '-c' && rest.length === 1;
  if (!isCmd && !isPosix) return words;
  if (rest.some((text) => (isCmd ? /[&|<>^%!\r\n]/ : /[&|<>;$`\\(){}*?[\]#!\r\n]/).test(text))) return words;
  if (rest.length > 1) return rest;
  const line = rest[0] ?? '';
  const word = isCmd ? /"([^"]*)"(?=\s|$)|([^\s"]+)(?=\s|$)/g : /(?:"([^"]*)"|'([^']*)'|([^\s"']+))(?=\s|$)/g;
  if (line.replace(word, '').trim() !== '') return words;
  const parts = Array.from(line.matchAll(word), ([, ...texts]) => texts.find((text) => text !== undefined) ?? '');
  // `A=b/plugproof` sets a variable.
  if (parts[0]?.includes('=')) return words;
  return isPosix && parts[0] === 'exec' ? parts.slice(1) : parts;
}

/** The arguments that plugproof gets, if it is what the words start. */
function argumentsOfCli([command = '', ...args]: readonly string[]): readonly string[] | undefined {
  if (isCli(command)) return args;
  if (isOwnFile(command)) return undefined;
  const program = programName(command);
  const [first = '', ...rest] = args;
  // Any flag of Node's could load other code first.
  if (/^node(?:js)?$/.test(program))
    return /[/\\]/.test(first) && !first.startsWith('-') && isCli(first) ? rest : undefined;
  if (program === 'pnpm' || program === 'yarn') {
    const [bin, ...others] = first === 'exec' ? rest : args;
    if (bin === 'plugproof') return others;
  }
  if (program === 'cmd') return undefined;
  // These flags only forbid a download.
  const launcher = readLauncher(command, /^--(?:no|no-install|offline)$/.test(first) ? rest : args);
  const [only, ...more] = launcher?.packages ?? [];
  // A version, a range or a tag. An alias, a path or a URL would fetch another package under the name.
  const isOurs =
    /^plugproof(?:@(?!\.)[\w.+^~<>=* -]+)?$/.test(only?.spec ?? '') && !/\.(?:tgz|tar|gz)$/.test(only?.spec ?? '');
  if (launcher?.ecosystem !== 'npm' || !isOurs || more.length > 0) return undefined;
  return (launcher.starts?.bin ?? 'plugproof') === 'plugproof' ? launcher.starts?.args : undefined;
}

function readArguments(args: readonly string[]): ServeCommand | undefined {
  const names: string[] = [];
  const locks: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    const [, flag, attached] = /^--(lock|audit)(?:=(.*))?$/s.exec(arg) ?? [];
    if (flag) {
      const value = attached ?? args[++index];
      if (!value || (attached === undefined && value.startsWith('-'))) return undefined;
      if (flag === 'lock') locks.push(value);
    } else if (!arg.startsWith('-')) names.push(arg);
    else if (arg !== '--audit-payloads') return undefined;
  }
  const [name] = names;
  const [lock] = locks;
  if (!name || names.length > 1 || locks.length > 1) return undefined;
  return lock === undefined ? { name } : { name, lock };
}
