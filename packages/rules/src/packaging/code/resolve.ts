import { posix } from 'node:path';
import { isObject, type Snapshot } from '@plugproof/core';
import { jsonIn } from '../npm-package.ts';
import type { Import } from './imports.ts';

/** `path` is a shipped file, or the one that Node would miss. `module` is a package that is not shipped. */
export type Resolution = { readonly path: string; readonly found: boolean } | { readonly module: string } | undefined;

/** Node's resolution, within the shipped files. Undefined where there is nothing to follow or nothing certain to say. */
export function resolveImport(files: Snapshot, from: string, { specifier, kind }: Omit<Import, 'offset'>): Resolution {
  if (/^\.\.?(?:\/|$)/.test(specifier)) {
    if (specifier.includes('%')) return undefined;
    const path = posix.join(posix.dirname(from), kind === 'import' ? specifier.replace(/[?#].*/, '') : specifier);
    return locate(files, path, kind === 'require');
  }
  if (/^(?:[#/]|[a-z]+:)/i.test(specifier) || process.getBuiltinModule('node:module').isBuiltin(specifier))
    return undefined;
  const [, module = specifier, rest = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)/.exec(specifier) ?? [];
  for (let dir = posix.dirname(from); ; dir = posix.dirname(dir)) {
    const root = files.resolve(posix.join(dir, 'node_modules', module));
    if (root !== undefined) return insideModule(files, root, `.${rest}`, kind);
    if (kind === 'require' && files.entry(posix.join(dir, 'node_modules', `${module}.js`))) return undefined;
    // A package may import itself by name.
    if (!dir.endsWith('node_modules') && jsonIn(files, posix.join(dir, 'package.json'))?.name === module)
      return undefined;
    if (dir === '.') return { module };
  }
}

function insideModule(files: Snapshot, root: string, subpath: string, kind: Import['kind']): Resolution {
  const { exports } = jsonIn(files, `${root}/package.json`) ?? {};
  if (exports === undefined || exports === null)
    return locate(files, posix.join(root, subpath), kind === 'require' || subpath === '.');
  const map = isObject(exports) && Object.keys(exports).some((key) => key.startsWith('.')) ? exports : { '.': exports };
  const matches = (key: string) => {
    const [start = '', end] = key.split('*');
    return end !== undefined && subpath.startsWith(start) && subpath.endsWith(end);
  };
  const bySpecificity = (a: string, b: string) => b.indexOf('*') - a.indexOf('*') || b.length - a.length;
  const key = subpath in map ? subpath : Object.keys(map).filter(matches).sort(bySpecificity)[0];
  const target = key && choose(map[key], ['node', kind, 'default']);
  if (!key || !target) return undefined;
  const star = key.indexOf('*');
  const matched = subpath.slice(star, subpath.length - (key.length - star - 1));
  return locate(files, posix.join(root, star < 0 ? target : target.split('*').join(matched)), false);
}

function choose(target: unknown, conditions: readonly string[]): string | undefined {
  if (typeof target === 'string') return target;
  if (typeof target !== 'object' || target === null) return undefined;
  const offered = Object.entries(target).filter(([key]) => Array.isArray(target) || conditions.includes(key));
  return offered.map(([, inner]) => choose(inner, conditions)).find(Boolean);
}

/** `require` also tries endings, and a folder's `main` and `index`. */
function locate(files: Snapshot, written: string, lenient: boolean): Resolution {
  const path = written.replace(/\/$/, '');
  const spellings = (base: string) => [
    base,
    ...['.js', '.json', '.node', '/index.js', '/index.json', '/index.node'].map((end) => base + end),
  ];
  const main = lenient ? jsonIn(files, `${path}/package.json`)?.main : undefined;
  const candidates = lenient
    ? [...(typeof main === 'string' ? spellings(posix.join(path, main)) : []), ...spellings(path)]
    : [path];
  for (const candidate of candidates) {
    const real = files.resolve(candidate);
    if (real !== undefined && files.entry(real)) return { path: real, found: true };
  }
  return { path: candidates.findLast((candidate) => files.leftOut(candidate)) ?? path, found: false };
}
