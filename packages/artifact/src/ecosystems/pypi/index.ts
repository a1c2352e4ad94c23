import { decodeText, LIMITS, type Snapshot } from '@plugproof/core';
import { attempt, distInfoIn, normalName, readHeaders, readSetup } from '@plugproof/core/internal';
import type { Ecosystem } from '../ecosystem.ts';

/** What talks to uv is imported late, because it needs the TOML parser. */
export const pypi = {
  id: 'pypi',
  format: 'python',
  open: async (spec, io) => (await import('./fetch.ts')).openFromIndex(spec, io),
  install: async (input, io) => (await import('./stage.ts')).install(input, io),
  installFromLock: async (code, place, io) => (await import('./lock.ts')).installFromLock(code, place, io),
  releases: async ({ packages = [] }) =>
    packages.map(({ name, version, locked }) => ({ name, version, own: locked.own === true, optional: false })),

  resolveReleases: async (input, io) => (await import('./stage.ts')).resolveReleases(input, io),

  specsOf(files) {
    const { name, version } = identityOf(files);
    if (name === undefined) return [];
    const pins = ['', '@latest', ...(version ? [`@${version}`, `==${version}`] : [])];
    return [...new Set([name, normalName(name)])].flatMap((spelling) => pins.map((pin) => spelling + pin));
  },

  binInPlace: (files, bin) => (files.leftOut(`.venv/bin/${bin}`) ? { file: `.venv/bin/${bin}` } : undefined),
} satisfies Ecosystem;

function identityOf(files: Snapshot): { name?: string; version?: string } {
  const read = (file: string) => attempt(() => decodeText(files.read(file, { limit: LIMITS.documentBytes })).text);
  const info = distInfoIn(files.list(''));
  const metadata = read(info ? `${info}/METADATA` : 'PKG-INFO');
  if (metadata) return { name: readHeaders(metadata)('name')[0], version: readHeaders(metadata)('version')[0] };
  const tables = read('pyproject.toml')?.split(/^(?=\[)/m) ?? [];
  const own = tables.filter((table) => /^\[(?:project|tool\.poetry)\]/.test(table)).join('');
  const value = (key: string) => new RegExp(`^${key} *= *["']([^"'\\n]+)`, 'm').exec(own)?.[1];
  return own ? { name: value('name'), version: value('version') } : readSetup(read);
}
