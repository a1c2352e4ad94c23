import { posix } from 'node:path';
import type { Snapshot } from '@plugproof/core';
import { textOf } from '@plugproof/manifest-schema';
import { sameProduct, type VersionSite } from './site.ts';

const VERSION_MODULE = /^(?:__init__|_?version|__version__|__about__)\.py$/;
const NOT_THE_PACKAGE = /^(?:\..*|tests?|docs?|examples?|scripts|_?vendor|third_party|build|dist|venv|src)$/;

/** Only at the start of a line: an indented one is the fallback for a package that is not installed. */
export function versionInModule(file: string, text: string, name = '__version__'): VersionSite | undefined {
  const match = new RegExp(`^${name}[ \\t]*(?::[^=\\n]*)?=[ \\t]*(["'])([^"'\\s]+)(?=\\1[ \\t]*(?:#|\\r?$))`, 'm').exec(
    text,
  );
  const version = match?.[2];
  if (!match || !version) return undefined;
  const at = { file, offset: match.index + match[0].length - version.length, length: version.length };
  return { kind: 'source', version, at };
}

/** Each `__version__ = "1.2.0"` in the usual modules of the Python project `name`. */
export const pythonSourceSites = (files: Snapshot, name: string): VersionSite[] =>
  modulesOf(files, name)
    .filter((file) => VERSION_MODULE.test(posix.basename(file)))
    .flatMap((file) => versionInModule(file, textOf(files, file) ?? '') ?? []);

/** The modules at the top of the project and of its import packages. */
function modulesOf(files: Snapshot, name: string): string[] {
  const roots = ['', 'src'];
  const folders = roots.flatMap((root) =>
    (files.list(root) ?? [])
      .map((entry) => posix.join(root, entry))
      .filter((folder) => !NOT_THE_PACKAGE.test(posix.basename(folder)) && files.entry(`${folder}/__init__.py`)),
  );
  // Among several import packages, one with another name may be somebody else's, copied in.
  const own = folders.filter((folder) => folders.length === 1 || sameProduct(posix.basename(folder), name));
  return [...roots, ...own].flatMap((folder) =>
    (files.list(folder) ?? []).filter((entry) => entry.endsWith('.py')).map((entry) => posix.join(folder, entry)),
  );
}

/** Where Hatch, PDM, setuptools or Flit reads a version that pyproject.toml calls `dynamic`. One from git has no place. */
export function dynamicVersion(files: Snapshot, pyproject: string, name: string): VersionSite | undefined {
  if (!/^dynamic\s*=\s*\[[^\]]*["']version["']/m.test(pyproject)) return undefined;
  const table = /^\[tool\.(?:hatch\.version|pdm\.version|setuptools\.dynamic(?:\.version)?)\].*((?:\r?\n(?!\[).*)*)/m;
  const keys = (table.exec(pyproject)?.[1] ?? '').replace(/^(?!version\b)[\w.-]+\s*=\s*\{.*/gm, '');
  const setting = (key: string) => new RegExp(`\\b${key}\\s*=\\s*\\[?["']([\\w./-]+)["']`).exec(keys)?.[1];
  const inFile = (file: string, names = '(?:__version__|VERSION)') =>
    versionInModule(posix.normalize(file), textOf(files, posix.normalize(file)) ?? '', names);
  const [path, attr, file] = ['path', 'attr', 'file'].map(setting);
  let site: VersionSite | undefined;
  if (path) site = inFile(path);
  else if (file) site = wholeFile(posix.normalize(file), textOf(files, posix.normalize(file)) ?? '');
  else if (attr) {
    const [module, variable] = [attr.split('.').slice(0, -1).join('/'), attr.split('.').at(-1)];
    const modules = ['', 'src/'].flatMap((root) => [`${root}${module}.py`, `${root}${module}/__init__.py`]);
    site = modules.map((each) => inFile(each, variable)).find(Boolean) ?? pythonSourceSites(files, name)[0];
  } else if (pyproject.includes('flit_core')) [site] = pythonSourceSites(files, name);
  return site && { ...site, kind: 'package' };
}

function wholeFile(file: string, text: string): VersionSite | undefined {
  const version = text.trim();
  const at = { file, offset: text.indexOf(version), length: version.length };
  return /^\S+$/.test(version) ? { kind: 'source', version, at } : undefined;
}

/** Each `FastMCP("notes", version="1.2.0")` that has this version. One with another may be counted apart. */
export function handshakeSites(files: Snapshot, name: string, version: string): VersionSite[] {
  const call =
    /\b(?:FastMCP|MCPServer|Server|InitializationOptions)\((?:[^()]|\([^()]*\)){0,2000}?\b(?:server_)?version\s*=\s*["']([^"'\s]+)(?=["'])/g;
  return modulesOf(files, name).flatMap((file) =>
    [...(textOf(files, file) ?? '').matchAll(call)]
      .filter((match) => match[1] === version)
      .map(({ index, 0: whole }) => ({
        kind: 'source' as const,
        version,
        at: { file, offset: index + whole.length - version.length, length: version.length },
      })),
  );
}
