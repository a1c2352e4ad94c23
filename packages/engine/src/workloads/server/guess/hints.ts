import { isObject, isSecretName, type JsonObject } from '@plugproof/core';
import { distInfoIn } from '@plugproof/core/internal';
import { readDocument, type Server, type Target, textOf } from '@plugproof/manifest-schema';
import { pythonPackageOf } from '@plugproof/manifest-schema/internal';
import { commandOf, isSetting } from '@plugproof/rules/internal';
import { pythonStartIn } from './python.ts';
import { variablesReadBy } from './read-variables.ts';
import { codeBlocks, commandsIn, entriesIn, MAX_VARIABLES, type Snippet } from './snippets.ts';
import { madeUpValue } from './values.ts';

/** One documented way to start the server, with the values as they are shown. */
export interface Recipe {
  readonly from: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** The package's bin that it names, if it names one. */
  readonly bin?: string;
}

/** What a package tells its users about starting it. */
export interface Hints {
  /** The one that most users would follow comes first. */
  readonly recipes: readonly Recipe[];
  /** The value that is shown for a variable, anywhere. */
  readonly examples: Readonly<Record<string, string>>;
  readonly readme?: { readonly file: string; readonly lines: readonly string[] };
  readonly bins: readonly string[];
  /** The variables that its code reads. */
  readonly variables: readonly string[];
}

export const NO_HINTS: Hints = { recipes: [], examples: {}, bins: [], variables: [] };

const MAX_TEXT_LENGTH = 300_000;
const MANIFESTS = ['manifest.json', 'smithery.yaml', 'smithery.yml', '.mcp.json', 'mcp.json'];

const LAUNCHER = /^(?:npx|bunx|pnpx|dlx|exec|x)(?:\.cmd)?$/;
const RUNTIME = /(?:^|\/)(?:node|bun|tsx)$/;
/** Commands that are run once by hand, and ways of serving that are not stdio. */
const NOT_A_START =
  /^(?:-[hvV]|--(?:help|version|port|http|sse|streamable\S*)(?:=.*)?|(?:--[\w-]+=)?(?:sse|http|streamable-?http|httpStream)|help|init|install|uninstall|setup|remove|login|logout|auth|add|create|update|doctor)$/i;

export function readHints(target: Target, own: Pick<Server, 'name' | 'format'>): Hints {
  const read = (file: string) => textOf(target.files, file)?.slice(0, MAX_TEXT_LENGTH) ?? '';
  const names = target.files.list('');
  // A wheel has its README in its metadata.
  const info = distInfoIn(names);
  const file = info ? `${info}/METADATA` : names?.find((name) => /^readme(?:\.(?:md|markdown|txt))?$/i.test(name));
  const readme = file === undefined ? '' : read(file);
  const blocks = codeBlocks(readme);
  const commands = blocks.flatMap(commandsIn);
  const addsServer = ({ words }: Snippet) => words[1] === 'mcp' && words[2] === 'add';
  const from = (source: string, snippets: readonly Snippet[]) => snippets.map((each) => ({ ...each, from: source }));
  const snippets = [
    ...from(file ?? '', [...blocks.flatMap(entriesIn), ...commands.filter(addsServer)]),
    ...[...target.servers, ...(target.duplicates ?? [])].flatMap((other) =>
      other.name === own.name && other.format === own.format ? [] : from(other.at.file, snippetOf(other)),
    ),
    ...MANIFESTS.flatMap((name) => from(name, entriesIn(read(name)))),
    ...from(file ?? '', commands),
  ];
  const packageJson = target.packageJson ?? {};
  const python = own.format === 'python' ? pythonPackageOf(target) : undefined;
  const bins =
    python?.scripts?.map(({ name }) => name) ?? (isObject(packageJson.bin) ? Object.keys(packageJson.bin) : []);
  const recipes = snippets.flatMap(({ words, env, from: source }) => {
    const start = python ? pythonStartIn(words, python.name, bins) : startIn(words, packageJson, bins);
    const settings = Object.entries(env)
      .filter(([name]) => isSetting(name))
      .slice(0, MAX_VARIABLES);
    const modes = settings.flatMap(([name, value]) => (/TRANSPORT|MODE/.test(name) ? value : []));
    if (!start || [...start.args, ...modes].some((word) => NOT_A_START.test(word))) return [];
    return { from: source, ...start, env: Object.fromEntries(settings) };
  });
  return {
    recipes: [...recipes, ...registryRecipe(target)],
    examples: Object.fromEntries(snippets.flatMap(({ env }) => Object.entries(env).filter(showsForm)).reverse()),
    readme: file === undefined ? undefined : { file, lines: readme.split('\n').map((line) => line.slice(0, 600)) },
    bins,
    variables: variablesReadBy(target.packed ?? target.files),
  };
}

/** `<your token>` says less of a value than a later example may. */
const showsForm = ([name, example]: [string, string]) => madeUpValue(name, { example }) !== madeUpValue(name);

function snippetOf({ launch }: Server): Snippet[] {
  if (!launch || launch.kind === 'remote') return [];
  // A host's own variables name its folders, which a flag cannot.
  const env = Object.entries(launch.env).filter(([, value]) => !/<(?:package|data|project|home)>/.test(value));
  return [{ words: commandOf(launch) ?? [], env: Object.fromEntries(env) }];
}

/** The arguments that a command gives this package. Undefined if it starts something else, such as Docker or a proxy. */
function startIn(words: readonly string[], { name }: JsonObject, bins: readonly string[]) {
  const names = [...bins, String(name).split('/').at(-1)];
  const isPackage = (word = '') => word.replace(/^--package=|^npm:/, '').replace(/(?<=.)@[^/]*$/, '') === name;
  const verbBefore = (index: number) => words.slice(0, index).findLast((word) => !word.startsWith('-')) ?? '';
  if (words.length > 100 || words.some((word) => /^(?:docker|podman)$/.test(word))) return undefined;
  const index = words.findIndex(
    (word, at) =>
      ((isPackage(word) || names.includes(word)) &&
        (at === 0 || words[at - 1] === '--' || LAUNCHER.test(verbBefore(at)))) ||
      (/\.[cm]?[jt]s$/.test(word) && RUNTIME.test(verbBefore(at))),
  );
  if (index === -1) return undefined;
  // In `npx -p PACKAGE BIN`, the bin follows the package.
  const [named, ...rest] = words.slice(index).filter((word) => word !== '--' && !/^\[.*\]$|^\.{3}$/.test(word));
  const isFlagged = /^(?:-p|--package)$/.test(words[index - 1] ?? '') || named?.startsWith('--package=');
  const [program, args] = isFlagged ? [rest[0], rest.slice(1)] : [named, rest];
  return { args, bin: bins.find((bin) => bin === program && !isPackage(bin)) };
}

/** The required variables of a server.json are set already. Many list a key that is needed as optional. */
function registryRecipe({ files }: Target): Recipe[] {
  const listOf = (value: unknown, key: string) =>
    isObject(value) && Array.isArray(value[key]) ? value[key].filter(isObject) : [];
  const names = listOf(readDocument(files, 'server.json')?.value, 'packages')
    .flatMap((entry) => listOf(entry, 'environmentVariables'))
    .filter(({ name, isRequired, isSecret }) => isRequired || isSecret || isSecretName(String(name)))
    .map(({ name }) => String(name))
    .filter(isSetting);
  return names.length > 0
    ? [{ from: 'server.json', args: [], env: Object.fromEntries(names.map((name) => [name, ''])) }]
    : [];
}
