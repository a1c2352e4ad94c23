import { basename, dirname, join } from 'node:path';
import type { Machine } from './machine.ts';
import { ancestors, isExecutable, namesIn, realPathOf } from './paths.ts';
import { readText } from './read-text.ts';

const newestFirst = (folder: string) =>
  namesIn(folder)
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(folder, name));

/** The versions that the caller's version files name, nearest file first. They only select among installed versions. */
function chosenVersions(root: string, machine: Machine): string[] {
  const manager = basename(root).replace(/^\./, '');
  const file =
    { pyenv: '.python-version', rbenv: '.ruby-version', nodenv: '.node-version' }[manager] ?? '.tool-versions';
  const folders = ancestors(join(process.cwd(), file)).reverse();
  const files = [...folders, machine.env.HOME ?? root].map((folder) => join(folder, file));
  const texts = [machine.env[`${manager.toUpperCase()}_VERSION`], ...[...files, join(root, 'version')].map(readText)];
  return texts.flatMap((text) => text?.split(/[\s:]+/) ?? []).filter(Boolean);
}

/**
 * A version manager's shim needs the manager and its home folder, so the program behind it runs instead.
 * The manager is never asked, as it would run plugins and read files that the working folder controls.
 * Undefined means that the shim would pass on to the rest of PATH.
 */
export function behindShim(file: string, machine: Machine): string | undefined {
  const name = basename(file);
  const isShim =
    basename(dirname(file)) === 'shims' || /^(volta-shim|mise|snap)$/.test(basename(realPathOf(file) ?? ''));
  if (!isShim) return file;
  const root = dirname(dirname(file));
  const single = newestFirst(join(root, 'versions'));
  const installed = [...single, ...newestFirst(join(root, 'installs')).flatMap(newestFirst)].filter((prefix) =>
    isExecutable(join(prefix, 'bin', name)),
  );
  for (const version of chosenVersions(root, machine)) {
    if (version === 'system') return undefined;
    const prefix = installed.find((path) => `${basename(path)}.`.startsWith(`${version}.`));
    if (prefix) return join(prefix, 'bin', name);
  }
  if (name === 'node') return process.execPath;
  return single.length === 0 && installed[0] ? join(installed[0], 'bin', name) : undefined;
}
