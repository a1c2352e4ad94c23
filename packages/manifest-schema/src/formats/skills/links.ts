import type { Snapshot } from '@plugproof/core';
import { expectPath, inside, kindOf, parentOf, realSpelling } from '../../paths.ts';
import type { Problems } from '../../problems.ts';
import type { Markdown } from './markdown.ts';

/** A fence line, a code span or a link's destination. */
const TOKEN = /^[ \t>]{0,40}(`{3,}|~{3,})(.*)$|`[^`\n]*`|\]\(([^()\s]{1,500})(?: "[^"\n]{0,200}")?\)/gm;
/** A path to a file with an ending: no scheme, no placeholder, not absolute. */
const LOCAL_FILE = /^(?![/~])[^:<>{}$*[\]|\\]*[^./]\.[A-Za-z]\w{0,7}$/;

/** A limit on what is reported for one file, since further findings would tell the author nothing new. */
const MOST_BROKEN = 500;

/** Checks the files that a skill's text links to. Links in code are samples, and are left alone. */
export function checkLinks(log: Problems, files: Snapshot, { file, text, bodyOffset }: Markdown): void {
  const folder = parentOf(file);
  const broken = new Map<number, string>();
  for (
    let index = text.indexOf('](', bodyOffset);
    index !== -1 && broken.size < MOST_BROKEN;
    index = text.indexOf('](', index + 2)
  ) {
    const written = /^[^()\s#?]*/.exec(text.slice(index + 2, index + 502))?.[0] ?? '';
    const path = LOCAL_FILE.test(written) ? inside(written.replaceAll('%20', ' '), folder) : undefined;
    if (path !== undefined && !kindOf(files, path) && !kindOf(files, inside(written) ?? path)) broken.set(index, path);
  }
  if (broken.size === 0) return;
  const reported = new Set<string>();
  let fence: string | undefined;
  for (const { 1: marks, 2: info, 3: link, index } of text.matchAll(TOKEN)) {
    if (marks && !fence) fence = info?.includes('`') ? undefined : marks;
    else if (marks && fence && marks.startsWith(fence) && !info?.trim()) fence = undefined;
    const path = link && !fence ? broken.get(index) : undefined;
    if (path === undefined || reported.has(path)) continue;
    reported.add(path);
    expectPath(
      log,
      files,
      path,
      { file, offset: index + 2, length: link?.length },
      isMeant(files, path) ? 'skip' : 'objection',
    );
  }
}

const ROOTED = /\$\{CLAUDE_(PLUGIN_ROOT|SKILL_DIR)\}"?\/([\w@./-]{1,300}\.[A-Za-z]\w{0,7})(?![\w/{<*$-])/g;

/** Checks the files that a text names from the plugin's or the skill's folder, in code as well. */
export function checkRootedPaths(log: Problems, files: Snapshot, { file, text }: Markdown): void {
  if (!text.includes('${CLAUDE_')) return;
  for (const { 0: written, 1: root, 2: rest = '', index } of text.matchAll(ROOTED)) {
    // A skill that is read by itself does not show where its plugin's folder is.
    if (root === 'PLUGIN_ROOT' && parentOf(file) === '') continue;
    const path = inside(rest, root === 'SKILL_DIR' ? parentOf(file) : '');
    if (!path || kindOf(files, path)) continue;
    const [at, meant] = [{ file, offset: index, length: written.length }, isMeant(files, path)];
    // With no such folder either, it is a sample of some other plugin.
    if (meant || (parentOf(path) && kindOf(files, parentOf(path))))
      expectPath(log, files, path, at, meant ? 'skip' : 'objection');
  }
}

/** A link to a missing file may be only an example. It is a sure fault when the file exists but users will not find it. */
const isMeant = (files: Snapshot, path: string): boolean =>
  realSpelling(files, path) !== undefined || files.leftOut(path);
