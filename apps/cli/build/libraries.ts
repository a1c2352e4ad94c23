import { basename, dirname } from 'node:path';
import { build } from 'esbuild';
import type { Plugin } from 'rollup';
import { RESOLUTION, writeChunk } from './chunk-file.ts';

/** Small libraries on the path of every `check`. Each other library, and each compiled schema, is a chunk of its own. */
const INLINE = ['jsonc-parser', 'ignore', 'canonicalize'];

async function locate(specifier: string, importer: string): Promise<string> {
  let found = '';
  await build({
    ...RESOLUTION,
    stdin: { contents: `export * from ${JSON.stringify(specifier)}`, resolveDir: dirname(importer) },
    bundle: true,
    write: false,
    plugins: [
      {
        name: 'locate',
        setup: ({ onLoad }) =>
          onLoad({ filter: /./ }, ({ path }) => {
            found = path;
            return { contents: '' };
          }),
      },
    ],
  });
  return found;
}

function chunkOf(specifier: string, path: string): string {
  if (specifier.startsWith('.'))
    return `${basename(dirname(path))}-${basename(path, '.generated.js')}-${/packages[\\/]([^\\/]+)/.exec(path)?.[1]}`;
  return specifier.replace('@', '').split('/')[0] ?? specifier;
}

/** `plugin` leaves the heavy modules out of our own code; `write` then builds their chunks, and gives the files used. */
export function libraries(): { plugin: Plugin; write(): Promise<string[]> } {
  const chunks = new Map<string, Map<string, string>>();
  const plugin: Plugin = {
    name: 'libraries',
    async resolveId(specifier, importer) {
      if (!importer || !/^[^./]|\.generated\.js$/.test(specifier)) return undefined;
      const path = await locate(specifier, importer);
      if (INLINE.includes(specifier)) return path;
      const chunk = chunkOf(specifier, path);
      chunks.set(chunk, (chunks.get(chunk) ?? new Map()).set(specifier, path));
      return { id: `chunk:${chunk} ${specifier}`, external: true };
    },
  };
  const writeOne = ([name, modules]: [string, Map<string, string>]) => {
    const entries = [...modules]
      .sort()
      .map(([key, path]) => `${JSON.stringify(key)}: () => require(${JSON.stringify(path)})`);
    return writeChunk(name, `module.exports = {${entries}}`, { bundle: true });
  };
  return { plugin, write: async () => (await Promise.all([...chunks].map(writeOne))).flat() };
}
