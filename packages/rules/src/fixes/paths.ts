import { posix } from 'node:path';
import { fromPointer, type Snapshot, valueAt } from '@plugproof/core';
import { filesRun, inside, kindOf, parentOf, shellCommands } from '@plugproof/manifest-schema/internal';
import type { Fixer, Repair } from './editable.ts';

/** What some keys must name. For any other path, `./` would only lead to the next refusal. */
const NEEDED = new Map<string, RegExp | 'folder'>([
  ['skills', 'folder'],
  ['source', 'folder'],
  ['path', 'folder'],
  ['agents', /\.md$/],
  ['hooks', /\.json$/],
  ['apps', /\.json$/],
  ['lspServers', /\.json$/],
  ['mcpServers', /\.(?:json|mcpb|dxt)$/],
]);

export const addDotSlash: Fixer = (at, editable) => {
  const { files, readings } = editable.target;
  const marked = /(?:^|[/_])(?:plugin|marketplace)\.json$/.test(at.file) ? editable.marked(at) : undefined;
  if (!marked || /^\.\/|(?:^|\/)\.\.(?:\/|$)/.test(marked.value)) return [];
  // Under a marketplace's pluginRoot, a bare name and a path mean different folders.
  if (readings.some(({ manifest }) => valueAt(manifest?.value, '/metadata/pluginRoot'))) return [];
  // A root is not replaced here, and `./` means the same.
  const root = /^\$\{\w*PLUGIN_ROOT\}\//.exec(marked.value)?.[0] ?? '';
  const path = onlySpelling(files, inside(marked.value.slice(root.length)));
  const needed = NEEDED.get(fromPointer(at.pointer ?? '').findLast((key) => !/^\d+$/.test(key)) ?? '');
  const kind = path && kindOf(files, path);
  const fits = needed === 'folder' ? kind === 'folder' : kind && (!needed || needed.test(marked.value));
  return fits ? [marked.replace(0, root.length, './')] : [];
};

/** The one path that differs from this in letter case at most. */
function onlySpelling(files: Snapshot, path: string | undefined): string | undefined {
  let real = '';
  for (const segment of path?.split('/') ?? ['']) {
    const names = files.list(real) ?? [];
    const [name, other] = names.includes(segment)
      ? [segment]
      : names.filter((one) => one.toLowerCase() === segment.toLowerCase());
    if (name === undefined || other !== undefined) return undefined;
    real = posix.join(real, name);
  }
  return real;
}

const ROOTED = /\$\{?(\w*(?:_ROOT|_DIR|__dirname|extensionPath))\}?"?\/([\w@./+-]+)/g;

/** The paths in a manifest's value, a command or a link. `from` is the folder that each starts in. */
function pathsIn(value: string, file: string): { written: string; start: number; from: string }[] {
  const rooted = Array.from(value.matchAll(ROOTED), ({ 0: whole, 1: root, 2: written = '', index }) => ({
    written,
    start: index + whole.length - written.length,
    from: root === 'CLAUDE_SKILL_DIR' ? parentOf(file) : '',
  }));
  if (rooted.length > 0) return rooted;
  if (file.endsWith('.md')) return [{ written: value.replace(/[#?].*/, ''), start: 0, from: parentOf(file) }];
  return [{ written: value, start: 0, from: '' }];
}

/** The text is made to follow the file, since other texts may name the file rightly. */
export const respellPaths: Fixer = (at, editable) => {
  const { files } = editable.target;
  const marked = editable.marked(at);
  if (!marked) return [];
  return pathsIn(marked.value, at.file).flatMap(({ written, start, from }) => {
    const real = onlySpelling(files, inside(written, from));
    const names = real?.split('/') ?? [];
    const segments = written.split('/').reverse();
    const right = segments
      .map((name) => (/^\.{0,2}$/.test(name) ? name : (names.pop() ?? name)))
      .reverse()
      .join('/');
    const isSound = real && right !== written && inside(right, from) === real;
    return isSound ? [marked.replace(start, written.length, right)] : [];
  });
};

/** Hosts find these by name, so here the file must follow. */
const FIXED_NAMES = ['SKILL.md', 'plugin.json', 'hooks.json', '.mcp.json', '.lsp.json', '.app.json'];

export const renameFile: Fixer = ({ file, pointer, offset }, { target: { files } }) => {
  const name = FIXED_NAMES.find((one) => one.toLowerCase() === posix.basename(file).toLowerCase());
  // With a capital in its first folder, the finding may be about that folder.
  if (!name || pointer !== undefined || offset !== undefined || /^[^/A-Z]*[A-Z][^/]*\//.test(file)) return [];
  const renamed = posix.join(parentOf(file), name);
  const isFree = renamed !== file && onlySpelling(files, renamed) === file && !files.leftOut(renamed);
  return isFree ? [{ file, kind: 'rename', name }] : [];
};

export const makeExecutable: Fixer = (at, editable) => {
  const programs = shellCommands(editable.marked(at)?.value ?? '')
    .flatMap(filesRun)
    .filter(({ interpreter }) => interpreter === undefined)
    .flatMap(({ word }) => pathsIn(word.text, at.file));
  return programs.flatMap(({ written, from }): Repair[] => {
    const file = inside(written, from);
    if (!file || editable.target.files.entry(file)?.executable !== false) return [];
    // With no #! line a shell reads the file, which is right only for a shell script.
    const canStart = editable.read(file)?.text.startsWith('#!') || file.endsWith('.sh');
    return canStart ? [{ file, kind: 'make-executable' }] : [];
  });
};
