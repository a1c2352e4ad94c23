import { posix } from 'node:path';
import { INSTALL_SCRIPTS, REDACTED, redact, type ScriptFile, type Snapshot } from '@plugproof/core';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { startedFiles } from '../../packaging/code/started.ts';
import { listOf, objectOf } from '../../values.ts';
import { digestOfFile } from './files.ts';

/** The text that a report keeps of one script, and of all a target's scripts. */
const TEXT_BYTES = { each: 32 * 1024, all: 256 * 1024 };
const MOST_SCRIPTS = 200;

const CODE = /\.(?:[cm]?[jt]s|py|sh|bash|zsh|rb|pl|ps1|cmd|bat)$/;
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '.py', '.sh', '/index.js'];
/** `curl -u NAME:PASSWORD`, where nothing names the value as a secret. */
const LOGIN = /( (?:-u|--user)[ =]["']?[^\s:"']{1,100}:)(?!\$|\d+\s)[^\s"']+/g;

/** The files that hooks and install scripts run, and those that these load in turn. */
export function scriptFilesOf(target: Target, secrets: readonly string[]): Record<string, ScriptFile> {
  const scripts = new Map<string, ScriptFile>();
  const queue = [...runByInstall(target), ...runByHooks(target)];
  let room = TEXT_BYTES.all;
  for (const { files, path, runBy, indirect } of queue) {
    const entry = files.entry(path);
    if (!entry || scripts.has(path) || (indirect && scripts.size >= MOST_SCRIPTS)) continue;
    const read = entry.size <= TEXT_BYTES.each ? textOf(files, path) : undefined;
    const text = read?.includes('\0') ? undefined : read?.replaceAll('\r\n', '\n');
    const kept = text !== undefined && entry.size <= room;
    if (kept) room -= entry.size;
    const digest = digestOfFile(files, entry) ?? '';
    scripts.set(path, {
      runBy,
      indirect,
      digest,
      text: kept ? redact(text.replace(LOGIN, `$1${REDACTED}`), secrets) : undefined,
    });
    const loaded = shipped(files, loadedNames(path, text ?? ''), posix.dirname(path));
    queue.push(...loaded.map((other) => ({ files, path: other, runBy, indirect: true })));
  }
  return Object.fromEntries(scripts);
}

interface Run extends Pick<ScriptFile, 'runBy' | 'indirect'> {
  readonly files: Snapshot;
  readonly path: string;
}

function runByHooks(target: Target): Run[] {
  const { files, hooks } = target;
  const lines = hooks.map(({ command, handler }) => [command?.value, ...listOf(handler?.args)].join(' '));
  const started = hooks.length > 0 ? startedFiles(target).filter(({ by }) => by === 'hook') : [];
  // A wrapper is often told by name which of the scripts beside it to run.
  const named = lines
    .map(pathWords)
    .flatMap((words) => shipped(files, words).flatMap((path) => [path, ...shipped(files, words, posix.dirname(path))]));
  const paths = [...started.map(({ path }) => path), ...named];
  return paths.map((path) => ({ files, path, runBy: 'hook' }));
}

function runByInstall({ packed: files, packageJson }: Target): Run[] {
  const scripts = objectOf(packageJson?.scripts);
  const names = new Set(INSTALL_SCRIPTS);
  const words: string[] = [];
  for (const name of names) {
    const line = scripts[name];
    if (typeof line !== 'string') continue;
    words.push(...pathWords(line));
    for (const [, other = ''] of line.matchAll(/\b(?:npm run|pnpm run|yarn run|bun run|pnpm|yarn) +([\w:.-]+)/g))
      names.add(other);
  }
  return files ? shipped(files, words).map((path) => ({ files, path, runBy: 'install-script' })) : [];
}

/** The words of shell text that may be paths, less a variable that stands for their folder. */
const pathWords = (line: string): string[] =>
  Array.from(line.matchAll(/(?:\$\w+)?([\w@./-]{1,300})/g), ([, word = '']) => word);

/** Only what loads a file counts. A script that merely prints the server's path does not run the server. */
function loadedNames(path: string, text: string): string[] {
  const found = (pattern: RegExp) => Array.from(text.matchAll(pattern), ([, name = '']) => name);
  if (/\.[cm]?[jt]s$/.test(path) || /^#!.*\b(?:node|bun|deno)\b/.test(text))
    return found(/\b(?:from|import|require)[\s(]{0,9}["'](\.[^"'\n]{1,300})["']/g);
  if (path.endsWith('.py') || /^#!.*\bpython/.test(text))
    return found(/^[ \t]*(?:from|import) +([\w.]{1,300})/gm).map((name) => `${name.replaceAll('.', '/')}.py`);
  const commands = text.split('\n').filter((line) => !/^\s*(?:#|echo\b|printf\b)[^|]*$/.test(line));
  return commands.flatMap(pathWords).filter((word) => /[./]/.test(word));
}

/** The code that each word names, from this folder or from the package's root. */
const shipped = (files: Snapshot, words: readonly string[], folder = '.'): string[] =>
  [...new Set(words)].flatMap((word) => {
    const paths = [folder, '.'].flatMap((base) => ENDINGS.map((ending) => posix.join(base, word + ending)));
    return paths.find((path) => files.entry(path) && isCode(files, path)) ?? [];
  });

/** On some disks every file is executable, a `.env` too, so that alone does not make one a script. */
const isCode = (files: Snapshot, path: string): boolean =>
  CODE.test(path) || Boolean(files.entry(path)?.executable && /^#!|\0/.test(textOf(files, path) ?? '\0'));
