import type { Snapshot } from '@plugproof/core';
import { joinPath, parentOf } from '../../paths.ts';
import { textOf } from '../../text-file.ts';

const shortest = (paths: readonly string[]) => paths.toSorted((a, b) => a.length - b.length)[0];

/** The file of a module, below whichever folder the back end takes packages from. It may be a compiled one. */
export function moduleFile(files: Snapshot, module: string): string | undefined {
  const stem = `/${module.replaceAll('.', '/')}`;
  const paths = files.files.map(({ path }) => path).filter((path) => !/^(?:tests?|build|\.?venv)\//.test(path));
  const isStem = (path: string) =>
    `/${path.replace(/(?:\/__init__)?(?:\.[\w-]+)?\.(?:py[xcd]?|so)$/, '\0')}`.endsWith(`${stem}\0`);
  return shortest(paths.filter(isStem));
}

export type Definition =
  | { readonly kind: 'async'; readonly file: string }
  | { readonly kind: 'absent'; readonly file: string }
  /** A plain function, or something that only running it would show. */
  | { readonly kind: 'other' };

/** What a top-level name of a module is, following `from x import name` through the package's own files. */
export function definitionOf(files: Snapshot, file: string, name: string, hops = 5): Definition {
  const code = file.endsWith('.py') && /^\w+$/.test(name) ? textOf(files, file)?.replaceAll('\r\n', '\n') : undefined;
  if (code === undefined || hops === 0) return { kind: 'other' };
  if (!new RegExp(`\\b${name}\\b|import +\\*|__getattr__|globals\\(|exec\\(`).test(code))
    return { kind: 'absent', file };
  // The last binding wins. One inside `if` or `try` cannot be told from a method, so only the top level is read.
  const binding = new RegExp(
    `^(?:(async +)?def +${name}\\b|class +${name}\\b|${name} *[:=]|from +([\\w.]+) +import +(\\([^()]*\\)|.*))`,
    'gm',
  );
  let found: Definition = { kind: 'other' };
  for (const { 1: isAsync, 2: from, 3: imported, index } of code.matchAll(binding)) {
    if (from === undefined) {
      found = isAsync && !isDecorated(code.slice(0, index)) ? { kind: 'async', file } : { kind: 'other' };
      continue;
    }
    const items = (imported ?? '').replace(/#.*|[()]/g, '').split(',');
    const [original] = items.map((item) => item.trim().split(/\s+as\s+/)).find((names) => names.at(-1) === name) ?? [];
    if (original === undefined) continue;
    const source = importedFile(files, file, from);
    // A package's name may also be one of its modules.
    const definition = source && !source.endsWith('__init__.py') && definitionOf(files, source, original, hops - 1);
    found = definition || { kind: 'other' };
  }
  return found;
}

/** A decorator may well wrap a coroutine in a plain function. Its arguments may take several lines. */
const isDecorated = (before: string): boolean =>
  before
    .split('\n')
    .findLast((line) => /^[^\s#)\]}]/.test(line))
    ?.startsWith('@') === true;

function importedFile(files: Snapshot, file: string, from: string): string | undefined {
  const module = from.replace(/^\.+/, '');
  if (module === from) return moduleFile(files, module);
  let folder = file;
  for (let dots = from.length - module.length; dots > 0; dots--) folder = parentOf(folder);
  const path = joinPath(folder, `${module.replaceAll('.', '/')}.py`);
  return files.entry(path) && path;
}
