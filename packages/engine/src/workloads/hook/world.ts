// Lays out the sandbox like a user's machine: the plugin where its host installs it, a git project and a transcript.
import { posix } from 'node:path';
import { type JsonObject, mapStrings, PLACES } from '@plugproof/core';
import { literalPattern } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import {
  type HookContract,
  PROJECT_FILES,
  peekJson,
  SOURCE_FILE,
  SOURCE_TEXT,
  STARTED,
} from '@plugproof/manifest-schema/internal';
import type { Scratch } from '@plugproof/sandbox-launch';
import { shellQuote as quote } from '@plugproof/sandbox-launch/internal';

export type Folders = Readonly<Record<keyof typeof PLACES, string>>;

export interface WorldPlan {
  readonly target: Target;
  readonly contract: HookContract;
  /** The target is the project itself, and no plugin. */
  readonly isProject: boolean;
  /** Where the read-only copy of the target is mounted. */
  readonly source: string;
  /** The plugin's path gets a space, as it has under many a user's home. */
  readonly spaced: boolean;
  readonly scratchBytes: number;
}

export interface World {
  readonly folders: Folders;
  readonly setUp: string;
  /** Puts the folders into our own samples. */
  fill(value: JsonObject): JsonObject;
  /** Spells the plugin's folders in a text as reports do. */
  strip(text: string): string;
}

const SPACED_FOLDER = 'user files';
const PAGE_BYTES = 4096;
/** More would make each look at what has changed slow. */
const MOST_FILES = 3000;

export function layOut(plan: WorldPlan, { home, work }: Scratch): World {
  const { target, contract, isProject, spaced } = plan;
  const installed = contract.install(identityOf(target));
  const base = spaced ? `${home}/${SPACED_FOLDER}` : home;
  const root = isProject ? work : `${base}/${installed.root}`;
  const folders = { package: root, data: `${base}/${installed.data}`, project: work, home };
  const fill = <T>(value: T) =>
    mapStrings(value, (text) =>
      text.replace(/<(package|project|home|data)>/g, (_, name: keyof Folders) => folders[name]),
    );
  const write = (path: string, text: string) =>
    `${path.startsWith(`${work}/`) ? '' : `mkdir -p ${quote(posix.dirname(path))}; `}printf %s ${quote(text)} >${quote(path)}`;
  const lines = (entries: readonly JsonObject[]) => entries.map((entry) => `${JSON.stringify(fill(entry))}\n`).join('');
  // A hook that looks for its plugin in the usual place finds it there, through this link.
  const [hostFolder = '', plugins = ''] = installed.root.split('/');
  const link = `${hostFolder}/${plugins}`;

  const asPlugin = () => [
    `mkdir -p src ${[root, folders.data, `${home}/${hostFolder}`].map(quote).join(' ')}`,
    ...(spaced ? [`ln -s ${quote(`${base}/${link}`)} ${quote(`${home}/${link}`)}`] : []),
    ...Object.entries(installed.records ?? {}).map(([path, record]) => write(`${home}/${path}`, lines([record]))),
    ...Object.entries(PROJECT_FILES).map(([path, text]) =>
      // A decoy is there already, and must keep its marker.
      path === '.env' ? `printf '\\n%s' ${quote(text)} >>.env` : write(`${work}/${path}`, text),
    ),
  ];
  const setUp = [
    ...(isProject ? [] : asPlugin()),
    ...copyCommands(plan, root),
    // The file that the events speak of.
    ...(isProject ? [`(set -C; mkdir -p src && ${write(fill(SOURCE_FILE), SOURCE_TEXT)}) || true`] : []),
    ...(contract.setsExecuteBit ? [`chmod -R u+x ${quote(root)}`] : []),
    write(fill(String(contract.common.transcript_path)), lines(contract.transcript())),
    write(`${home}/.gitconfig`, '[user]\nname = Dev\nemail = dev@example.invalid\n[init]\ndefaultBranch = main\n'),
    `export GIT_AUTHOR_DATE=${STARTED} GIT_COMMITTER_DATE=${STARTED}`,
    'git init -q --template= && git add -A && git -c maintenance.auto=false commit -qm "Add the greeting" || true',
  ].join('\n');

  const names = new Map<string, string>();
  for (const [path, name] of isProject
    ? []
    : ([
        [installed.root, PLACES.package],
        [installed.data, PLACES.data],
      ] as const))
    for (const above of [base, home, `~/${SPACED_FOLDER}`, '~']) names.set(`${above}/${path}`, name);
  names.set(`${base}/`, '~/').set(`${home}/`, '~/').set(`~/${SPACED_FOLDER}/`, '~/');
  for (const [path, name] of [...names]) names.set(`file://${encodeURI(path)}`, name);
  const pattern = new RegExp(
    [...names.keys()]
      .sort((a, b) => b.length - a.length)
      .map(literalPattern)
      .join('|'),
    'g',
  );
  return { folders, setUp, fill, strip: (text) => text.replace(pattern, (path) => names.get(path) ?? path) };
}

export function identityOf({ name, version, listings, tree, dir }: Target) {
  const [listing] = listings;
  const marketplace = listing && peekJson(tree, posix.join(dir, listing.at.file)).get('name').text;
  const folderName = (text: string | undefined, otherwise: string) =>
    text && /^\w[\w.+-]{0,99}$/.test(text) ? text : otherwise;
  return {
    name: folderName(name, 'plugin'),
    version: folderName(version, 'local'),
    marketplace: folderName(marketplace, 'local'),
  };
}

/** A host's cache is writable, so the plugin is copied. The folders that are too large for that are linked, read-only. */
function copyCommands({ target, source, scratchBytes }: WorldPlan, root: string): string[] {
  const weights = new Map<string, number>();
  for (const { path, size } of target.files.files) {
    const [top = ''] = path.split('/', 1);
    weights.set(top, (weights.get(top) ?? 0) + Math.max((size + PAGE_BYTES) / (scratchBytes / 2), 1 / MOST_FILES));
  }
  weights.delete('node_modules');
  const linked = ['node_modules'];
  let total = 0;
  for (const [top, weight] of [...weights].sort(([, a], [, b]) => a - b)) {
    total += weight;
    if (total > 1) linked.push(top);
  }
  const isLinked = linked.map(quote).join('|');
  return [
    // A project's own takes the place of the decoy, and may be a folder.
    `[ ! -e ${quote(`${source}/.env`)} ] || rm -f ${quote(`${root}/.env`)}`,
    `set --; for entry in ${quote(source)}/* ${quote(source)}/.[!.]*; do [ -e "$entry" ] || continue`,
    `case "\${entry##*/}" in ${isLinked}) ln -s "$entry" ${quote(root)};; *) set -- "$@" "$entry";; esac; done`,
    `[ $# = 0 ] || cp -RP "$@" ${quote(root)}`,
  ];
}
