import { LAUNCHERS, type LauncherSyntax, NPM } from './launcher-table.ts';

export interface LauncherPackage {
  readonly spec: string;
  /** The index of the argument that holds it. */
  readonly arg: number;
  /** It is installed beside the package that is started, as `uvx --with` does. */
  readonly dependency?: boolean;
}

/** What a command such as `npx -y NAME ARGS` would fetch and start. */
export interface PackageLauncher {
  /** Its name in messages, such as `npx`, `pnpm dlx` or `npx --registry`. */
  readonly tool: string;
  /** Whose registry it fetches from: `npm`, `pypi`, `oci` or `nuget`. */
  readonly ecosystem?: string;
  /** The package that is started comes first. */
  readonly packages: readonly LauncherPackage[];
  /** Absent when a flag means that we would not run what the host runs. */
  readonly starts?: { readonly bin?: string; readonly args: readonly string[] };
  /** The launcher's own flags. `arg` is the index of the argument that holds the value. */
  readonly flags?: readonly { readonly flag: string; readonly value: string; readonly arg: number }[];
  /** A flag tells it to use only what is installed already. */
  readonly offline?: boolean;
}

/** A flag with its value, or a plain word. `arg` is the index of the argument that holds `value`. */
interface Token {
  readonly flag?: string;
  readonly value: string;
  readonly arg: number;
}

/** What a command would fetch before it starts a server, or undefined when it starts a program that is already there. */
export function readLauncher(command: string, args: readonly string[]): PackageLauncher | undefined {
  const program = (command.split(/[/\\]/).at(-1) ?? '').toLowerCase().replace(/\.(?:cmd|exe|bat|ps1)$/, '');
  if (program === 'cmd') return readThroughCmd(args);
  // A plugin's own script may have any name.
  if (command.startsWith('<package>') || /^\.[/\\]/.test(command)) return undefined;
  const known = Object.hasOwn(LAUNCHERS, program) ? LAUNCHERS[program] : undefined;
  if (!known) return undefined;
  const { syntax, verbs, runs = verbs ?? [''] } = known;
  const tokens = syntax ? tokenize(args, syntax) : [];
  const words = tokens.filter(({ flag }) => flag === undefined);
  // In `npm run x`, the `x` is the name of a script.
  const verb = (syntax === NPM ? [words[0]?.value ?? ''] : args).find((word) => verbs?.includes(word));
  if (verbs && !verb) return undefined;
  const tool = verb ? `${program} ${verb}` : program;
  if (!syntax) return { tool, packages: [] };
  const subcommand = runs
    .map((text) => text.split(' ').filter(Boolean))
    .find((parts) => parts.every((part, index) => part === words[index]?.value));
  const [first, ...others] = words.slice(subcommand?.length ?? 1);
  // `npm exec` reads its flags up to `--`. For the others, all that follows the first word belongs to that program.
  const end = program === 'npm' || !first ? args.length : first.arg;
  const flags = tokens.filter(({ flag, arg }) => flag !== undefined && arg < end);
  const rest = program === 'npm' ? others.map(({ value }) => value) : args.slice(end + 1);
  return interpret(tool, known.byVerb?.[verb ?? ''] ?? syntax, { flags, operand: subcommand && first, rest });
}

function interpret(
  tool: string,
  syntax: LauncherSyntax,
  { flags, operand, rest }: { flags: readonly Token[]; operand?: Token; rest: readonly string[] },
): PackageLauncher {
  const { ecosystem, prefix = '' } = syntax;
  const matching = (pattern?: RegExp) => flags.filter(({ flag = '' }) => pattern?.test(flag));
  const named = matching(syntax.packageFlag);
  const isProgram = named.length > 0 || syntax.startsProgram;
  const packages = [
    ...(isProgram || !operand ? named : [operand])
      .filter(({ value }) => value.startsWith(prefix))
      .map(({ value, arg }) => ({ spec: value.slice(prefix.length), arg })),
    ...matching(syntax.dependencyFlag).map(({ value, arg }) => ({ spec: value, arg, dependency: true })),
  ];
  const unknown = flags.find(
    (token) => !named.includes(token) && !syntax.harmless?.test(`${token.flag}${token.value && `=${token.value}`}`),
  );
  const starts = operand && syntax.harmless && !unknown;
  return {
    tool: unknown && syntax === NPM ? `${tool} ${unknown.flag}` : tool,
    ecosystem,
    packages,
    flags: flags.map(({ flag = '', value, arg }) => ({ flag, value, arg })),
    ...(starts && { starts: { ...(isProgram && { bin: operand.value }), args: rest } }),
    ...(matching(/^--(?:no|no-install|offline|cached-only)$/).length > 0 && { offline: true }),
  };
}

function tokenize(args: readonly string[], { takesValue }: LauncherSyntax): Token[] {
  const tokens: Token[] = [];
  let flagsEnded = false;
  for (let arg = 0; arg < args.length; arg++) {
    const text = args[arg] ?? '';
    const [, flag, value] = /^(-[^=]*)(?:=(.*))?$/s.exec(text) ?? [];
    if (flagsEnded || flag === undefined) tokens.push({ value: text, arg });
    else if (text === '--') flagsEnded = true;
    else if (value === undefined && takesValue?.test(flag)) tokens.push({ flag, value: args[++arg] ?? '', arg });
    else tokens.push({ flag, value: value ?? '', arg });
  }
  return tokens;
}

/** After `cmd /c`, the command is either the remaining arguments or one argument that holds them all. */
function readThroughCmd(args: readonly string[]): PackageLauncher | undefined {
  const start = args.findIndex((arg) => /^\/[ck]$/i.test(arg)) + 1;
  if (start === 0) return undefined;
  const line = (args[start] ?? '').trim().replace(/^"([^"]*)"$/, '$1');
  const words =
    start === args.length - 1
      ? Array.from(line.matchAll(/"([^"]*)"|&&?|[^\s"&]+/g), ([text, quoted]) => ({ text: quoted ?? text, arg: start }))
      : args.slice(start).map((text, index) => ({ text, arg: start + index }));
  const commands: (typeof words)[] = [[]];
  for (const word of words) {
    if (/^&&?$/.test(word.text)) commands.push([]);
    else commands.at(-1)?.push(word);
  }
  for (const [program, ...others] of commands) {
    const texts = others.map(({ text }) => text);
    const launcher = program && readLauncher(program.text, texts);
    if (!launcher) continue;
    const placed = <T extends { readonly arg: number }>(found: T) => ({
      ...found,
      arg: others[found.arg]?.arg ?? start,
    });
    const [packages, flags] = [launcher.packages.map(placed), launcher.flags?.map(placed)];
    // What the other commands of the line do, such as `cd` or `set`, cannot be repeated here.
    return { ...launcher, packages, flags, ...(commands.length > 1 && { starts: undefined }) };
  }
  return undefined;
}
