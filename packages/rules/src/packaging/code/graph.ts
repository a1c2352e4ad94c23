import type { Place, Snapshot } from '@plugproof/core';
import { type Target, textOf } from '@plugproof/manifest-schema';
import { onceEach } from '../../once-each.ts';
import { type Import, importsOf } from './imports.ts';
import { resolveImport } from './resolve.ts';
import { interpreterOf, type StartedFile, startedFiles } from './started.ts';

/** All that Node is certain to load for one started file. */
export interface Graph {
  readonly started: StartedFile;
  readonly loaded: readonly string[];
  /** Files that are imported and not shipped. */
  readonly missing: readonly { readonly path: string; readonly specifier: string; readonly at: Place }[];
  /** Packages that are imported and not shipped, so that something must install them. */
  readonly modules: readonly { readonly name: string; readonly at: Place }[];
}

const SCRIPT = /\.[cm]?[jt]s$/;

/** Matches every import, and much that is none. The second group is absent where the specifier is not plain to see. */
const POSSIBLE_IMPORT = /\b(?:from\s*|(import|require)[\s(]*)(?:["']([\w@./:-]+)["']|["'/])/g;

/** Leaves out the started files in which no rule could find a fault. */
export const graphsOf = onceEach((target: Target): Graph[] => {
  const all: Graph[] = [];
  for (const started of startedFiles(target)) {
    // `mcpb pack` takes the working tree, which git's view does not show.
    if (!runsOnPlainNode(started) || (started.by === 'mcpb' && target.origin === 'folder')) continue;
    const same = all.find((graph) => graph.started.files === started.files && graph.started.path === started.path);
    if (same || isWorthLexing(started)) all.push({ ...(same ?? follow(started)), started });
  }
  return all;
});

/** Bun, Deno and loaders resolve in ways of their own. */
function runsOnPlainNode(started: StartedFile): boolean {
  const [program, ...flags] = interpreterOf(started);
  const changesResolution =
    /^(?:-r|-C|--(?:require|import|conditions|preserve|(?:experimental-|es-module-)?(?:loader|specifier)))/;
  return (
    /^node(?:js|\.exe)?$/.test(program ?? '') &&
    !started.redirected &&
    !flags.some((flag) => changesResolution.test(flag))
  );
}

/**
 * Starting the lexer costs more than most rules. It is needless when all that looks like an import, in every file that
 * might be loaded, names a built-in or the package's own file, and no source map could show a stale build.
 */
function isWorthLexing({ files, path: entry }: StartedFile): boolean {
  const reached = new Set([entry]);
  for (const file of reached) {
    if (file.includes('node_modules/') || files.entry(`${file}.map`)) return true;
    for (const [, keyword, specifier] of (textOf(files, file) ?? '').matchAll(POSSIBLE_IMPORT)) {
      if (!specifier) return true;
      const result = resolveImport(files, file, { specifier, kind: keyword === 'require' ? 'require' : 'import' });
      if (!result) continue;
      if ('module' in result || !result.found) return true;
      if (SCRIPT.test(result.path)) reached.add(result.path);
    }
  }
  return false;
}

const lexed = onceEach<Snapshot, Map<string, Import[]>>(() => new Map());

/** A package's hooks and servers often load the same files, and each is lexed once. */
function importsIn(files: Snapshot, file: string): Import[] {
  const imports = lexed(files).get(file) ?? importsOf(textOf(files, file) ?? '');
  lexed(files).set(file, imports);
  return imports;
}

function follow({ files, path: entry }: StartedFile): Omit<Graph, 'started'> {
  const loaded = new Set([entry]);
  const missing: Graph['missing'][number][] = [];
  const modules: Graph['modules'][number][] = [];
  for (const file of loaded) {
    for (const found of importsIn(files, file)) {
      const { specifier, offset } = found;
      const at = { file, offset, length: specifier.length + 2 };
      const result = resolveImport(files, file, found);
      if (!result) continue;
      if ('module' in result) modules.push({ name: result.module, at });
      else if (!result.found) missing.push({ path: result.path, specifier, at });
      else if (SCRIPT.test(result.path)) loaded.add(result.path);
    }
  }
  return { loaded: [...loaded], missing, modules };
}
