import { join } from 'node:path';
import { check, FORMATS, importServer, PlugproofError, render, sync } from '@plugproof/api';
import { folder } from '@plugproof/testkit';
import { saved } from './packages.ts';

/** Values that break code which takes them for text, a list or a plain object. */
export const ODD_VALUES = [
  { toString: 1 },
  [{ toString: 1 }],
  JSON.parse('{ "__proto__": { "toString": 1, "name": 1 }, "constructor": 1, "length": 1 }'),
  null,
  [null],
  'constructor',
  '__proto__',
  ...[undefined, 7, true, [], {}, [[]], '', '.', '..', './', '/', '${', '${a:-${b}}', '\0', '---\nname: [*\n---\n'],
];

/** The path of every value in a package, the files themselves included. */
export const pathsIn = (value) =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])])
    : [];

/** Each edit is a path, and either a `value` to put there or a `key` to move its value to. */
export function mutated(sound, edits) {
  const files = JSON.parse(JSON.stringify(sound));
  for (const [path, edit] of edits) {
    const parent = path
      .slice(0, -1)
      .reduce((inner, key) => (inner && Object.hasOwn(inner, key) ? inner[key] : undefined), files);
    if (typeof parent !== 'object' || parent === null || (edit.key && path.length === 1)) continue;
    const value = edit.key ? parent[path.at(-1)] : structuredClone(edit.value);
    if (edit.key) delete parent[path.at(-1)];
    Object.defineProperty(parent, edit.key ?? path.at(-1), {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  }
  return files;
}

/** Runs every command that reads a package without starting it. Only a refusal in our own words may be thrown. */
export async function readEveryWay(files) {
  const cwd = folder(saved(files));
  const options = { cwd, env: { HOME: join(cwd, 'home') } };
  const refused = (error) => {
    if (!(error instanceof PlugproofError) || error.code === 'internal') throw error;
  };
  const report = await check(options).catch(refused);
  for (const format of report ? FORMATS.filter((name) => name !== 'pdf') : []) await render(report, format);
  await sync({ ...options, to: '2.0.0' }).catch(refused);
  for (const registrySource of files['server.json'] ? ['package', 'remote'] : []) {
    const set = registrySource === 'package' ? ['dir=a'] : ['id=a'];
    const entry = { source: 'server.json', registrySource, set, tools: ['a'], clients: ['codex', 'vscode'] };
    await importServer({ ...options, ...entry }).catch(refused);
  }
  return report;
}
