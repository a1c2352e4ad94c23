// Bundles each test file with the source that it imports. Loading a thousand modules through tsx takes each test
// process up to two seconds.
import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, transform } from 'esbuild';
import { ROOT } from './shell.mjs';

/** A library is loaded from where it is installed, which only the package that imports it can resolve. */
const librariesInPlace = {
  name: 'libraries-in-place',
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData || isBuiltin(path) || path.startsWith('@plugproof/')) return undefined;
      const found = await resolve(path, { kind, resolveDir, pluginData: 'asked again' });
      return found.errors.length > 0 ? found : { path: pathToFileURL(found.path).href, external: true };
    });
  },
};

/** A file still finds the fixtures that lie beside it. */
const ownPlace = {
  name: 'own-place',
  setup({ onLoad }) {
    onLoad({ filter: /(?:[/\\](?:test|testkit|scripts)[/\\]).*\.(?:ts|mjs)$/ }, async ({ path }) => {
      const text = await readFile(path, 'utf8');
      if (!text.includes('import.meta.')) return undefined;
      const meta = { dirname: dirname(path), filename: path, url: pathToFileURL(path).href };
      const define = Object.fromEntries(
        Object.entries(meta).map(([key, value]) => [`import.meta.${key}`, JSON.stringify(value)]),
      );
      const { code } = await transform(text, { loader: 'ts', define, sourcemap: 'inline', sourcefile: path });
      return { contents: code };
    });
  },
};

/** Writes the bundles to `outdir`, and gives their paths. */
export async function bundleTests(files, outdir) {
  await build({
    entryPoints: files.map((file) => join(ROOT, file)),
    outdir,
    outExtension: { '.js': '.mjs' },
    tsconfig: join(ROOT, 'tsconfig.base.json'),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // The same files of a library as Node takes.
    mainFields: ['main'],
    conditions: ['module-sync'],
    keepNames: true,
    sourcemap: true,
    sourcesContent: false,
    logLevel: 'error',
    plugins: [librariesInPlace, ownPlace],
  });
  return files.map((file) => join(outdir, basename(file).replace(/\.ts$/, '.mjs')));
}
