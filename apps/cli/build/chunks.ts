import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type BuildOptions, type BuildResult, build, type Plugin } from 'esbuild';

/** Small libraries on the path of every `check`. Each other library, and each compiled schema, is a chunk of its own. */
const INLINE = ['jsonc-parser', 'ignore', 'canonicalize'];

/** What `boot.ts` expects of a chunk: one function expression. */
const CHUNK_OPTIONS = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  minify: true,
  legalComments: 'none',
  metafile: true,
  mainFields: ['module', 'main'],
  supported: { 'dynamic-import': false },
  banner: { js: '(function(require,module,exports,__dirname){"use strict";' },
  footer: { js: '})' },
} satisfies BuildOptions;

/** esbuild escapes strings and names, but leaves regular expressions as they are. */
const ascii = (code: string): string =>
  code.replace(/[^\0-\x7f]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

function chunkOf(specifier: string, path: string): string {
  if (specifier.startsWith('.'))
    return `${basename(dirname(path))}-${basename(path, '.generated.js')}-${/packages[\\/]([^\\/]+)/.exec(path)?.[1]}`;
  return specifier.replace('@', '').split('/')[0] ?? specifier;
}

/** Leaves the heavy modules out of the bundles that use `plugin`; `buildChunks` then builds them. */
export function splitChunks(): { plugin: Plugin; buildChunks(outDir: string): Promise<BuildResult[]> } {
  const chunks = new Map<string, Map<string, string>>();
  const plugin: Plugin = {
    name: 'split-chunks',
    setup({ onResolve, onLoad, resolve }) {
      // jsonc-parser's formatter builds a large table when it loads, and only edits need it.
      onResolve({ filter: /^\.\/(?:impl\/)?(?:format|edit|string-intern)$/ }, ({ path, resolveDir }) =>
        resolveDir.includes('jsonc-parser') ? { path: join(resolveDir, `${path}.js`), sideEffects: false } : undefined,
      );
      onResolve({ filter: /^chunk:/ }, ({ path }) => ({ path, external: true }));
      onResolve(
        { filter: /^[^./]|\.generated\.js$/ },
        async ({ path: specifier, importer, resolveDir, kind, pluginData }) => {
          const ours = /^(?:node:|@plugproof\/)/.test(specifier) || INLINE.includes(specifier);
          if (pluginData || ours || kind === 'entry-point' || importer.includes('node_modules')) return undefined;
          const { path, errors } = await resolve(specifier, { resolveDir, kind, pluginData: true });
          if (errors.length > 0) return { errors };
          const chunk = chunkOf(specifier, path);
          chunks.set(chunk, (chunks.get(chunk) ?? new Map()).set(specifier, path));
          return { namespace: 'chunk', path: `${chunk} ${specifier}` };
        },
      );
      onLoad({ namespace: 'chunk', filter: /./ }, ({ path }) => {
        const [chunk, key] = path.split(' ');
        return { contents: `module.exports = require("chunk:${chunk}")["${key}"]()` };
      });
    },
  };
  const buildChunks = (outDir: string) =>
    Promise.all(
      [...chunks].map(([name, modules]) => {
        const entries = [...modules].map(
          ([key, path]) => `${JSON.stringify(key)}: () => require(${JSON.stringify(path)})`,
        );
        return buildChunk(join(outDir, `${name}.cjs`), {
          stdin: { contents: `module.exports = {${entries}}`, resolveDir: '.' },
        });
      }),
    );
  return { plugin, buildChunks };
}

/** Leaves out every entry of the CLI's and the API's tables of commands but one. */
export const onlyCommand = (name: string): Plugin => ({
  name: 'only-command',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\// }, ({ path, importer, kind }) =>
      kind === 'dynamic-import' && basename(importer) === 'commands.ts' && basename(path) !== `${name}.ts`
        ? { path, external: true }
        : undefined,
    );
  },
});

export async function buildChunk(file: string, options: BuildOptions): Promise<BuildResult> {
  const result = await build({ ...CHUNK_OPTIONS, ...options, write: false });
  writeFileSync(file, ascii(result.outputFiles?.[0]?.text ?? ''));
  return result;
}
