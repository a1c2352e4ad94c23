import { spell, type Word } from '@plugproof/core/internal';
import { mapText, word } from '../../words.ts';
import { type Argument, tokensOf } from './arguments.ts';
import { splitImage } from './versions.ts';

interface Invocation {
  readonly identifier: string;
  readonly version?: string;
  readonly baseUrl?: string;
  readonly runtime: readonly Argument[];
  readonly args: readonly Word[];
  readonly env: Readonly<Record<string, Word>>;
}

export interface Runner {
  readonly command: string;
  /** Runtime arguments that the command line has anyway. Entries often repeat them. */
  readonly own: readonly string[];
  readonly build: (invocation: Invocation) => { args: Word[]; env?: Record<string, Word> };
}

/** The registry defines no launcher. These are the commands that clients settled on. */
export function runnerFor(registryType: string | undefined): Runner | undefined {
  switch (registryType) {
    case 'npm':
      return {
        command: 'npx',
        own: ['-y', '--yes'],
        build: (it) => ({ args: [['-y'], ...fetched(it, '@', ['-p', '--package'])] }),
      };
    case 'pypi':
      return { command: 'uvx', own: [], build: (it) => ({ args: fetched(it, '==', ['--from']) }) };
    case 'nuget':
      return { command: 'dnx', own: ['-y', '--yes'], build: dnx };
    case 'oci':
      return { command: 'docker', own: ['run', '-i', '--interactive', '--rm'], build: docker };
    default:
      return undefined;
  }
}

/** With one of `fromFlags`, that flag names the package and a positional argument names the program in it. */
function fetched({ identifier, version, runtime, args }: Invocation, pin: string, fromFlags: string[]): Word[] {
  const pinned = (name: string) => word(version === undefined ? name : name + pin + version);
  const unversioned = (spec: Word = []) => spell(spec).replace(/(?<=.)[@=<>~].*$/, '');
  const isOwn = (spec?: Word) => unversioned(spec).replace(/\[.*\]$/, '') === identifier;
  const isFrom = ({ flag = '' }: Argument) => fromFlags.includes(flag);
  const from = runtime.find((arg) => isFrom(arg) && isOwn(arg.value));
  if (!from) {
    const others = runtime.filter(({ flag, value }) => flag !== undefined || !isOwn(value));
    return [...tokensOf(others), pinned(identifier), ...args];
  }
  const before = runtime.map((arg) => (arg === from ? { ...arg, value: pinned(unversioned(arg.value)) } : arg));
  const named = runtime.at(-1)?.flag === undefined || (args[0] !== undefined && !spell(args[0]).startsWith('-'));
  return [...tokensOf(before), ...(named ? [] : [word(identifier.replace(/^@.*\//, ''))]), ...args];
}

const dnx = ({ identifier, version, runtime, args }: Invocation) => ({
  args: [
    ...tokensOf(runtime),
    word(version === undefined ? identifier : `${identifier}@${version}`),
    ['--yes'],
    ...(args.length > 0 ? [['--'], ...args] : []),
  ],
});

/** Every variable travels in the environment, with `-e NAME`, so that no secret is on a command line. */
function docker({ identifier, version, baseUrl, runtime, args, env: declared }: Invocation) {
  const { name, tag = version, digest } = splitImage(identifier);
  const host = /^[^/]*[.:][^/]*\//.test(name) ? undefined : /^https:\/\/([^/]+)/.exec(baseUrl ?? '')?.[1];
  const image = `${host ? `${host}/` : ''}${name}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
  const isImage = ({ flag, value = [] }: Argument) =>
    flag === undefined && `/${splitImage(image).name}`.endsWith(`/${splitImage(spell(value)).name}`);

  const env = { ...declared };
  const passed = new Set<string>();
  const options = runtime.filter((arg) => {
    if (arg.flag !== '-e' && arg.flag !== '--env') return !isImage(arg);
    const [prefix = '', variable] = /^(\w+)(?:=|$)/.exec(spell(arg.value ?? [])) ?? [];
    if (variable === undefined) return true;
    if (prefix !== variable)
      env[variable] = mapText(arg.value ?? [], (text, index) => (index === 0 ? text.slice(prefix.length) : text));
    passed.add(variable);
    return false;
  });
  const variables = [...new Set([...passed, ...Object.keys(env)])].flatMap((variable) => [['-e'], word(variable)]);
  return { args: [['run'], ['-i'], ['--rm'], ...tokensOf(options), ...variables, word(image), ...args], env };
}
