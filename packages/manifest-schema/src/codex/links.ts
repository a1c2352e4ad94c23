import type { Snapshot } from '@plugproof/core';
import { baseName, parentOf } from '../paths.ts';
import type { Effect, Problems } from '../problems.ts';
import { quote } from '../shape.ts';

function report(log: Problems, link: string, effect: Effect): void {
  const message = `${quote(link)} is a symbolic link, and Codex copies none when it installs a plugin`;
  log.add(effect, 'not-shipped', { file: link }, message, 'Put the files themselves there.');
}

/** False, with a problem, when a path goes through a link. */
export function expectNoLink(log: Problems, files: Snapshot, path: string, effect: Effect): boolean {
  for (let prefix = path; prefix !== ''; prefix = parentOf(prefix)) {
    if (files.entry(prefix)?.kind !== 'symlink') continue;
    report(log, prefix, effect);
    return false;
  }
  return true;
}

/** Reports the links in folders of skills. One that stands for a whole skill costs that skill. */
export function checkSkillLinks(log: Problems, files: Snapshot, folders: readonly string[]): void {
  for (const { path, kind } of files.files) {
    if (kind !== 'symlink' || !folders.some((folder) => path.startsWith(`${folder}/`))) continue;
    const isSkill = baseName(path) === 'SKILL.md' || (folders.includes(parentOf(path)) && !/\.\w+$/.test(path));
    report(log, path, isSkill ? 'skip' : 'objection');
  }
}
