import type { Snapshot } from '@plugproof/core';
import { baseName, parentOf } from '../../paths.ts';
import type { Effect, Problems } from '../../problems.ts';
import { quote } from '../../shape.ts';

function report(log: Problems, [link, ...more]: readonly string[], effect: Effect): void {
  if (link === undefined) return;
  const subject =
    more.length > 0 ? `${quote(link)} and ${more.length} more are symbolic links` : `${quote(link)} is a symbolic link`;
  log.add(
    effect,
    'not-shipped',
    { file: link },
    `${subject}, and Codex copies none when it installs a plugin`,
    'Put the files themselves there.',
  );
}

/** False, with a problem, when a path goes through a link. */
export function expectNoLink(log: Problems, files: Snapshot, path: string, effect: Effect): boolean {
  for (let prefix = path; prefix !== ''; prefix = parentOf(prefix)) {
    if (files.entry(prefix)?.kind !== 'symlink') continue;
    report(log, [prefix], effect);
    return false;
  }
  return true;
}

/** Reports the links in folders of skills. Codex loses a skill whose folder or file is a link. */
export function checkSkillLinks(log: Problems, files: Snapshot, folders: readonly string[]): void {
  const links = files.files
    .filter(({ path, kind }) => kind === 'symlink' && folders.some((folder) => path.startsWith(`${folder}/`)))
    .map(({ path }) => path);
  const isSkill = (path: string) =>
    baseName(path) === 'SKILL.md' || (folders.includes(parentOf(path)) && !/\.\w+$/.test(path));
  report(log, links.filter(isSkill), 'skip');
  report(
    log,
    links.filter((path) => !isSkill(path)),
    'objection',
  );
}
