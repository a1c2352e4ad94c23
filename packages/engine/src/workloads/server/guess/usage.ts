// What a usage text, or the complaint of an argument parser, says about arguments.
import { isSecretName } from '@plugproof/core';
import { constantCase } from './values.ts';

/** The start of a usage line, which a logger may have put its own words before. */
const USAGE = /^\W*usage\b|(?:\busage(?: for [\w ]{1,30})?|用法|使い方|사용법)[:：]/i;
const FLAG = /(?<![\w-])--[a-z][\w-]*/gi;

/** The options that it demands, as commander, yargs, cobra, argparse or its own code word it. */
export function requiredOptions(lines: readonly string[]): string[] {
  const text = lines.join('\n');
  const named = lines.flatMap((line) => {
    const bare = /Missing required arguments?: (.+)|required flag\(s\) (.+) not set/.exec(line)?.slice(1).join('');
    if (bare && !bare.includes('--'))
      return (bare.match(/[\w-]+/g) ?? [])
        .filter((name) => !text.includes(`<${name}>`) || text.includes(`--${name}`))
        .map((name) => `--${name}`);
    const flags = line.match(FLAG) ?? [];
    if (/^\s+-/.test(line)) return /[([]required[)\]]|\brequired\.?$/i.test(line) ? flags.slice(0, 1) : [];
    if (
      !/required|missing|\bmust\b|provide|specify/i.test(line) ||
      /optional|required (?:if|when|for|with)/i.test(line)
    )
      return [];
    return /\bor\b|either/i.test(line) ? flags.slice(0, 1) : flags;
  });
  // A parser that is written by hand would take an option that it does not expect for the operand that it wants.
  const offered = requiredOperands(lines).length > 0 ? withoutAlternatives(lines) : text;
  const mentioned = (offered.match(FLAG) ?? []).filter((flag) => isSecretName(flag) || /dsn|connection/.test(flag));
  return [...new Set(named.length > 0 ? named : mentioned.slice(0, 1))].filter((flag) => flag !== '--help').slice(0, 6);
}

/** Leaves out what is optional, and every usage line but the first. */
function withoutAlternatives(lines: readonly string[]): string {
  const first = lines.findIndex((line) => USAGE.test(line));
  const kept = lines.filter((line, index) => index === first || !USAGE.test(line));
  return kept.join('\n').replace(/\[[^[\]]*\]/g, '');
}

/** The names of the plain arguments that it demands. */
export function requiredOperands(lines: readonly string[]): string[] {
  // argparse lists options and operands together, and click and Typer name one at a time.
  const listed = lines.flatMap(
    (line) => /arguments are required: (.+)|Missing argument '(\w+)/.exec(line)?.slice(1).join('') ?? [],
  );
  if (listed.length > 0)
    return listed
      .flatMap((names) => names.split(', '))
      .filter((name) => /^\w+$/.test(name) && !/command|cmd|action/i.test(name))
      .slice(0, 4);
  const at = lines.findIndex((line) => USAGE.test(line));
  const usage = /usage:?\s*$/i.test(lines[at] ?? '') ? lines[at + 1] : lines[at];
  const shown = (usage ?? '').replace(/\[[^[\]]*\]|--?[\w-]+[ =]<[^<>]*>/g, '').match(/<[^<>]+>/g) ?? [];
  const operands = shown.filter((name) => !/command|cmd|package|install/i.test(name));
  if (operands.length > 0) return operands.slice(0, 4);
  const asked =
    /missing required argument ['"<]([\w .-]+)|(?:provide|specify|pass) (?:an? |the |your )([\w -]{2,40}?) as (?:an? |the )?(?:first |command.line )?arg|at least one ([\w -]{0,30}(?:directory|path|folder))/i;
  return lines.flatMap((line) => asked.exec(line)?.slice(1).join('') ?? []).slice(0, 1);
}

const SERVING = ['mcp', 'stdio', 'mcp-server', 'serve', 'server', 'start', 'run'];

/** The listed commands that may start an MCP server, likeliest first. `given` are those that led to this text. */
export function serverCommands(lines: readonly string[], given: readonly string[]): string[] {
  const rankOf = (name: string, about: string) => {
    const rank = SERVING.indexOf(name);
    if (!/\bmcp\b|stdio|model context/i.test(about)) return rank === -1 ? undefined : rank + SERVING.length;
    if (rank !== -1) return rank;
    return /^(?:start|run|serve|launch)/i.test(about) && !/http|sse/i.test(name) ? SERVING.length : undefined;
  };
  // Typer draws a frame around its commands.
  const unframed = lines.map((line) => line.replaceAll('│', ' '));
  const ranked = unframed.flatMap((line) => {
    const [left = '', about = ''] = line.trim().split(/\s{2,}|\t| [-–—#] /);
    // yargs repeats the program's name before each command, and a short usage line lists them as `<a|b>`.
    const isUsageLine = /^usage\b/i.test(left);
    if (!isUsageLine && (!/^\s+\w/.test(line) || left.split(' ').length > 6)) return [];
    const words = left.split(isUsageLine ? /[\s<>[\]{}|,]+/ : /[\s|,]+/).filter((word) => /^[a-z][\w:-]*$/.test(word));
    const names = isUsageLine
      ? words.slice(1)
      : [words.at(-1) ?? '', words[0] ?? ''].filter((name, index) => index === 0 || SERVING.includes(name));
    return names.flatMap((name) => {
      const rank = name === '' || given.includes(name) ? undefined : rankOf(name, about);
      return rank === undefined ? [] : { name, rank };
    });
  });
  return [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ name }) => name))].slice(0, 2);
}

/** The way to select stdio that a text shows. */
export function stdioSwitch(lines: readonly string[]): { args?: string[]; env?: Record<string, string> } | undefined {
  const text = lines.filter((line) => /stdio/i.test(line)).join('\n');
  if (/(?<![\w-])--stdio\b/.test(text)) return { args: ['--stdio'] };
  const flag = /--(?:[a-z]+-)?(?:transport(?:-type)?|mode)\b/.exec(text)?.[0];
  if (flag) return { args: [flag, 'stdio'] };
  const name = /\b(?:[A-Z]+_){0,4}(?:TRANSPORT(?:_TYPE|_MODE)?|MCP_MODE)\b/.exec(text)?.[0];
  return name ? { env: { [name]: 'stdio' } } : undefined;
}

/** A switch that runs it without its back end. */
export const demoSwitch = (lines: readonly string[]): string | undefined =>
  /(?<![\w-])--(?:demo|mock|in-memory)(?![\w=-])/.exec(lines.join('\n'))?.[0];

/** The lines that speak of a variable or an option, with those next to them where a validator spreads its complaint. */
export function linesAbout(name: string, lines: readonly string[]): string {
  const mentions = (line: string) => `_${constantCase(line)}_`.includes(`_${constantCase(name)}_`);
  const isOthers = (line: string) => /[A-Z]{2}_[A-Z]|^\s*--?[a-z]/.test(line);
  const isNear = (index: number) => lines.slice(Math.max(0, index - 1), index + 4).some(mentions);
  return lines.filter((line, index) => mentions(line) || (!isOthers(line) && isNear(index))).join('\n');
}
