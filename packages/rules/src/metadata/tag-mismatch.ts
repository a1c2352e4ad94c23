import { compareReleases, sameProduct, sameVersion } from '@plugproof/metadata-sync';
import { defineRule } from '../rule.ts';
import { versionsOf } from './versions.ts';

export const tagMismatch = defineRule({
  id: 'metadata/tag-mismatch',
  severity: 'error',
  summary: 'The git tag on this commit names another version',
  why: 'A release job that starts from the tag publishes the version in the files. If that one is out already, the tagged release never reaches anyone. In a repository of several packages, only a tag that names the package counts.',
  fix: 'Run `plugproof sync --to VERSION --write`, commit, and move the tag to that commit.',
  needs: ['target', 'git'],
  *check({ target, git }) {
    const { source, names, separate } = versionsOf(target);
    if (!source) return;
    const tags = git.tags.flatMap((tag) => {
      // `v1.2.0`, `notes@1.2.0`, `notes-v1.2.0`, `notes--v1.2.0`, `plugins/notes/v1.2.0`.
      const [, name, version] = /^(?:(.+?)(?:@|--?|[/_]))??v?(\d+\.\d+\.\d+(?:[-+a-z][\w.+-]*)?)$/.exec(tag) ?? [];
      if (!version || /^\d{4}\./.test(version) !== /^\d{4}\./.test(source.version)) return [];
      const ours =
        name === undefined || /^releases?$/.test(name)
          ? git.packages <= 1
          : [...names, target.dir, target.folderName].some((own) =>
              git.packages <= 1 ? sameProduct(own, name) : own === name || own.replace(/^@[^/]+\//, '') === name,
            );
      return ours ? [{ tag, version }] : [];
    });
    const [first] = tags;
    const released = [source, separate?.source].flatMap((site) => site?.version ?? []);
    if (!first || tags.some(({ version }) => released.some((one) => sameVersion(version, one)))) return;
    // The next release is being prepared on top of the last one's commit.
    if (git.dirty && compareReleases(first.version, source.version) <= 0) return;
    const lags = git.uncommittedVersion && compareReleases(first.version, source.version) > 0;
    yield {
      message: `this commit is tagged ${first.tag}, but ${source.at.file} says ${source.version}`,
      at: source.at,
      severity: lags ? 'note' : 'error',
      fix: lags
        ? `semantic-release sets the version as it publishes. To test that release, add --as-version ${first.version}.`
        : `Run \`plugproof sync --to ${first.version} --write\`, commit, and move the tag to that commit.`,
    };
  },
});
