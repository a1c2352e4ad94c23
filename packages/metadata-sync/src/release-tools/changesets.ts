import { globMatcher } from '@plugproof/core';
import { listOf, objectIn, type ReleaseTool, type ToolFolder } from './tool.ts';

const LARGEST_FIRST = ['major', 'minor', 'patch'] as const;

export function changesets(folder: ToolFolder): ReleaseTool | undefined {
  const names = folder.list('.changeset');
  if (names.length === 0) return undefined;
  const { fixed, ignore } = objectIn(folder, '.changeset/config.json') ?? {};
  const groups = listOf(fixed).map(nameMatcher);
  const isIgnored = nameMatcher(ignore);
  const areFixed = (one: string, other: string) => groups.some((has) => has(one) && has(other));
  // Between pre-releases, Changesets 2 keeps the files that it has applied, and lists them here.
  const pre = objectIn(folder, '.changeset/pre.json');
  const applied = pre?.mode === 'pre' ? listOf(pre.changesets) : [];
  const pending = names
    .filter((name) => /^(?!\.|(?:readme|agents|claude|gemini)\.md$).*\.md$/i.test(name))
    .filter((name) => !applied.includes(name.slice(0, -'.md'.length)))
    .flatMap((name) => releasesIn(folder, `.changeset/${name}`));
  return {
    coming({ npmName }) {
      if (npmName === undefined || isIgnored(npmName)) return undefined;
      const own = pending.filter(({ name }) => name === npmName || areFixed(name, npmName));
      for (const bump of LARGEST_FIRST) {
        const file = own.find(({ type }) => type === bump)?.file;
        if (file) return { by: 'changesets', bump, file };
      }
      return undefined;
    },
    links: ({ npmName: one }, { npmName: other }) => one !== undefined && other !== undefined && areFixed(one, other),
  };
}

/** The front matter is a flat YAML mapping from a package's name to its bump. */
function releasesIn(folder: ToolFolder, file: string) {
  const [, matter = ''] = /---([\s\S]*?)\n\s*---/.exec(folder.text(file) ?? '') ?? [];
  const pairs = matter.replace(/#.*/g, '').matchAll(/(?<![\w@./-])([\w@./-]+)["']?[ \t]*:[ \t]*["']?(\w+)/g);
  return Array.from(pairs, ([, name = '', type]) => ({ name, type, file }));
}

/** A list of package names and globs, in which `!NAME` takes one out again. */
function nameMatcher(list: unknown): (name: string) => boolean {
  const globs = listOf(list).filter((glob) => typeof glob === 'string');
  const matcher = (some: string[]) => globMatcher(some.map((glob) => `./${glob.replace(/^!/, '')}`));
  const isIn = matcher(globs.filter((glob) => !glob.startsWith('!')));
  const isOut = matcher(globs.filter((glob) => glob.startsWith('!')));
  return (name) => isIn(name) && !isOut(name);
}
