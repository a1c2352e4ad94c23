import { relative } from 'node:path';
import type { Plugin } from 'esbuild';

/** Small libraries that every `check` uses. They stay in our own bundles. */
const INLINE = ['canonicalize', 'ignore', 'jsonc-parser'];

/** A compiled JSON Schema is named after its place among the packages, and a library after its specifier. */
const fileName = (specifier: string, path: string) =>
  (specifier.startsWith('.') ? relative('../../packages', path) : specifier)
    .replace(/^@|\bsrc\b|(?:\.generated)?\.js$/g, '')
    .replace(/[\\/]+/g, '-');

/**
 * Node parses every byte of a file that it loads. So each other library, and each compiled schema, is left out of our
 * bundles and required from `dist/vendor`. The plugin adds those files to `entries`, for the build that follows.
 */
export const vendorFiles = (entries: Record<string, string>): Plugin => ({
  name: 'vendor-files',
  setup({ onResolve, onLoad, resolve }) {
    // Imported straight from our modules, a vendor file's `default` would be its whole `exports`, as in Node.
    onLoad({ filter: /./, namespace: 'vendor' }, ({ path }) => ({
      contents: `export * from './${path}.cjs'; export { default } from './${path}.cjs';`,
    }));
    onResolve({ filter: /./, namespace: 'vendor' }, () => ({ external: true }));
    onResolve({ filter: /^[^./]|\.generated\.js$/ }, async ({ path: specifier, kind, resolveDir, pluginData }) => {
      const isOurs = /^(?:@plugproof\/|node:)/.test(specifier) || kind === 'entry-point';
      if (isOurs || INLINE.includes(specifier) || pluginData === entries) return undefined;
      const { path, errors } = await resolve(specifier, { kind, resolveDir, pluginData: entries });
      if (errors.length > 0) return { errors };
      const name = `vendor/${fileName(specifier, path)}`;
      entries[name] = path;
      return { path: name, namespace: 'vendor', sideEffects: false };
    });
  },
});
