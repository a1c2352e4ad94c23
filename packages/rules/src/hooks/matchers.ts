import type { HookVocabulary } from '@plugproof/manifest-schema/internal';

/** Why one choice of a matcher can match no tool. */
export interface DeadChoice {
  readonly choice: string;
  readonly cause: 'arguments' | 'characters' | 'case' | 'server' | 'foreign';
  /** The tool or pattern that was meant, where that is plain. */
  readonly meant?: string;
}

/** An escape, a class of characters, or one character. */
const TOKEN = /\\.|\[(?:\\.|[^\\\]]){0,200}\]|./gs;
const IN_NO_NAME = /^(?:[ "'=/<>&!,;:@#%~`]|\\[^\w-]|\\s)$/;

/**
 * The choices of a matcher, and those of them that are dead. A name that is merely unknown is alive, since a newer host
 * may have it. The pattern is read and never run, because running a stranger's pattern can take any time.
 */
export function readMatcher(matcher: string, host: HookVocabulary): { choices: string[]; dead: DeadChoice[] } {
  const anchored = /^\^\((?:\?:)?([\w|-]+)\)\$$/.exec(matcher)?.[1];
  const isList = anchored !== undefined || host.nameList?.test(matcher) === true;
  const choices = isList
    ? (anchored ?? matcher).split(/[|,]/).flatMap((name) => name.trim() || [])
    : choicesOf(matcher);
  // An empty choice matches every name.
  if (choices.includes('')) return { choices, dead: [] };
  const onlyWords = /^[\w|]+$/.test(matcher);
  const dead = choices.flatMap((choice) => {
    const name = isList || onlyWords ? choice : /^\^([\w-]+)\$$/.exec(choice)?.[1];
    const fault = deadPattern(choice, host) ?? (name === undefined ? undefined : deadName(name, host));
    return fault ? [{ choice, ...fault }] : [];
  });
  return { choices, dead };
}

type Fault = Omit<DeadChoice, 'choice'> | undefined;

const folded = (name: string): string => name.toLowerCase().replaceAll('_', '');

function deadName(name: string, { tools, foreignTools, nameList }: HookVocabulary): Fault {
  if (tools.includes(name)) return undefined;
  const meant = tools.find((tool) => folded(tool) === folded(name));
  if (meant) return { cause: 'case', meant };
  if (foreignTools.includes(name)) return { cause: 'foreign' };
  const server = nameList && /^mcp__(?!.*__.)(.*?)(?:__)?$/.exec(name)?.[1];
  return server === undefined ? undefined : { cause: 'server', meant: server ? `mcp__${server}__.*` : 'mcp__.*' };
}

function deadPattern(choice: string, { tools }: HookVocabulary): Fault {
  const [, tool = '', rest = ''] = /^\^?(\w*)(.*)$/s.exec(choice) ?? [];
  const meant = tools.includes(tool) ? tool : undefined;
  const inner = /^\((.*)\)\$?$/s.exec(rest)?.[1];
  // `Task(Create|Update)` and `Bash(.*)` are sound patterns. No built-in name goes on with a path or a lower-case word.
  const isArgument = (text: string) => /^(?:[.*+/~^ -]|\\\.)*[a-z]/.test(text);
  if (meant && inner && choicesOf(inner).every(isArgument)) return { cause: 'arguments', meant };
  const tokens = topLevel(choice);
  const isNeeded = (index: number) => !/^[*?{]/.test(tokens[index + 1] ?? '');
  // Some hosts keep the dots and colons in the name of a server's tool.
  const isForeign = (token: string) => IN_NO_NAME.test(token) && !(tool.startsWith('mcp') && /[.:]/.test(token));
  if (!tokens.some((token, index) => isForeign(token) && isNeeded(index))) return undefined;
  return meant && /^(?::|\\\()/.test(rest) ? { cause: 'arguments', meant } : { cause: 'characters' };
}

/** The tokens of a pattern, with each group and each count in braces as one. */
function topLevel(pattern: string): string[] {
  const tokens: string[] = [];
  let depth = 0;
  for (const [token] of pattern.matchAll(TOKEN)) {
    tokens.push(depth > 0 ? `${tokens.pop()}${token}` : token);
    if (token === '(' || token === '{') depth++;
    else if ((token === ')' || token === '}') && depth > 0) depth--;
  }
  return tokens;
}

function choicesOf(pattern: string): string[] {
  const choices = [''];
  for (const token of topLevel(pattern)) choices.push(token === '|' ? '' : `${choices.pop()}${token}`);
  return choices;
}
