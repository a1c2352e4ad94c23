import { plural } from '@plugproof/core/internal';
import type { Target } from '@plugproof/manifest-schema';
import { FOLDER_MANIFESTS, foldersAbove } from '@plugproof/manifest-schema/internal';
import { versionBefore } from '@plugproof/metadata-sync';
import { defineRule } from '../rule.ts';
import { versionsOf } from './versions.ts';

export const versionNotBumped = defineRule({
  id: 'metadata/version-not-bumped',
  severity: 'error',
  summary: 'The content changed since `--since`, but the version did not',
  why: 'Hosts update a plugin only when its version string changes, and registries refuse a version twice, so the change never reaches users. Tests, CI files, lockfiles, the README and the changelog do not count. A pending changeset counts as a new version, and so does being released by release-please or semantic-release. For a Gemini extension alone it is a note, since that is updated by its commit.',
  fix: 'Run `plugproof sync --to VERSION --write` with the next version.',
  needs: ['target', 'since'],
  *check({ target, since }) {
    const { source, sites, separate } = versionsOf(target);
    if (!source) return;
    const known = [...sites, ...(separate?.sites ?? [])].filter(({ kind }) =>
      ['package', 'manifest', 'listing'].includes(kind),
    );
    const bumped = known.some((site) => {
      const before = since.before.get(site.at.file);
      return before === undefined
        ? since.changed.includes(site.at.file)
        : versionBefore(site, before, target.listings) !== site.version;
    });
    const loaded = new Set(target.components.map(({ file }) => file));
    const content = since.changed.filter(
      (path) => loaded.has(path) || !(isHousekeeping(path) || isOfAnother(target, path)),
    );
    if (known.length === 0 || bumped || content.length === 0) return;
    yield {
      // Gemini CLI updates an extension whenever its commit changes.
      severity: known.every(({ at }) => at.file === 'gemini-extension.json') ? 'note' : undefined,
      message: `${plural(content.length, 'file')} changed since ${since.ref}, but the version is still ${source.version}`,
      at: source.at,
      fix: usesChangesets(target) ? `Add a changeset that names ${target.packageJson?.name}.` : undefined,
      detail: content.length > 5 ? [...content.slice(0, 4), `and ${content.length - 4} more`] : content,
    };
  },
});

const usesChangesets = ({ tree, packageJson }: Target): boolean =>
  tree.list('.changeset') !== undefined && packageJson !== undefined && packageJson.private !== true;

/** Whether a file is part of a workspace member or plugin further down, which the target neither publishes nor runs. */
function isOfAnother({ files, packageJson, packed, bundled, servers, hooks }: Target, path: string): boolean {
  // Outside a workspace, a package.json further down is likely that of the plugin's own scripts.
  const isWorkspace = packageJson?.workspaces !== undefined || files.entry('pnpm-workspace.yaml') !== undefined;
  const markers = isWorkspace ? ['package.json', ...FOLDER_MANIFESTS] : FOLDER_MANIFESTS;
  const isPackage = (folder: string) => folder !== '' && markers.some((file) => files.entry(`${folder}/${file}`));
  const home = foldersAbove(path).findLast(isPackage);
  if (home === undefined || packed?.entry(path) || bundled?.entry(path)) return false;
  return !JSON.stringify([servers.map(({ launch }) => launch), hooks]).includes(home);
}

/** A file whose change gives users nothing new. */
export const isHousekeeping = (path: string): boolean =>
  /^(?:\.github|\.changeset|\.vscode|\.husky|docs|tests?|__tests__)\/|\.(?:test|spec)\.\w+$/.test(path) ||
  /^(?:(?:readme|changelog|contributing|security|code_of_conduct|licen[cs]e)(?:\.\w+)?|\.git\w+|\.editorconfig)$/i.test(
    path,
  ) ||
  /^(?:package-lock\.json|pnpm-lock\.yaml|yarn\.lock|uv\.lock|plugproof\.config\.json)$/.test(path);
