import { HOST_NAMES, type Snapshot } from '@plugproof/core';
import type { ReadInput } from './model.ts';
import { expectPath, kindOf, leadsOut, manifestSpellings, realSpelling } from './paths.ts';
import { dropsSomething, type Effect, type Problems } from './problems.ts';

/** Where authors put a part by mistake, and the manifests whose hosts do read it from there. */
const NEAR_MISSES: Readonly<Record<string, readonly [string, ...string[]]>> = {
  '.mcp.json': ['mcp.json', 'plugin.json', '.cursor-plugin/plugin.json', 'gemini-extension.json', 'package.json'],
  'hooks/hooks.json': ['hooks.json', 'plugin.json', '.cursor-plugin/plugin.json', '.codex-plugin/plugin.json'],
};

/** Whether a part is at its default place. When it is not, says so if it is plain that one was meant to be. */
export function hasDefault(log: Problems, files: Snapshot, path: string, manifestFolder: string): boolean {
  if (kindOf(files, path)) return true;
  const hidden = `${manifestFolder}/${path}`;
  const real = realSpelling(files, path);
  const [near, ...readers] = NEAR_MISSES[path] ?? [];
  const fix = `Move it to "${path}" in the plugin's own folder.`;
  const firstFile = (start: string) => ({
    file: files.files.find((entry) => entry.path.startsWith(start))?.path ?? start,
  });
  if (kindOf(files, hidden)) {
    log.add('skip', 'misplaced-file', firstFile(hidden), `"${hidden}" is not loaded from there`, fix);
  } else if (real !== undefined && real !== path) {
    expectPath(log, files, path, firstFile(real), 'skip');
  } else if (
    near &&
    files.entry(near) &&
    !readers.some((file) => !file.startsWith(manifestFolder) && files.entry(file))
  ) {
    log.add('objection', 'misplaced-file', { file: near }, `"${near}" is not loaded from there`, fix);
  }
  return false;
}

/** False, with a problem, when a host's manifest is there under another name. */
export function expectManifestName(log: Problems, files: Snapshot, folder: string, effect: Effect): boolean {
  const [right = '', ...wrong] = manifestSpellings(folder);
  const file = files.entry(right) ? undefined : wrong.find((path) => files.entry(path));
  const kind = file?.toLowerCase() === right ? 'file-case' : 'misplaced-file';
  if (file) log.add(effect, kind, { file }, 'the manifest is not found under this name', `Rename it to ${right}.`);
  return !file;
}

/** For a plugin in which the host found no part. `manifest` is the host's own, if there is one. */
export function checkLoadsSomething(log: Problems, { files, listings }: ReadInput, manifest: string | undefined): void {
  if (log.list.some((problem) => dropsSomething(problem) || problem.kind === 'misplaced-file')) return;
  // What a link leads to is unknown, and the link is a finding of its own.
  if (files.files.some(({ path, kind }) => kind === 'symlink' && leadsOut(files, path))) return;
  const file =
    manifest ??
    files.files.find(({ path }) => /^(?:\.\w+-plugin\/)?(?:plugin|gemini-extension)\.json$/.test(path))?.path;
  const at = file ? { file } : (listings[0]?.at ?? { file: '.' });
  const ignored = ['skills', '.mcp.json', 'hooks/hooks.json'].find((path) => files.leftOut(path));
  const hosts = log.hosts.map((host) => HOST_NAMES[host]).join(' and ');
  if (ignored) expectPath(log, files, ignored, at, 'skip');
  else if (!manifest) log.add('reject', 'no-manifest', at, `${hosts} finds nothing here that it can load`);
  else
    log.add(
      'objection',
      'no-manifest',
      at,
      'the plugin installs, but brings no skill, server or hook',
      'Put skills in skills/NAME/SKILL.md, and servers in .mcp.json.',
    );
}
