import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type BuildOptions, type BuildResult, build, type Plugin } from 'esbuild';

/** Small libraries on the path of every `check`. Each other library, and each compiled schema, is a chunk of its own. */
const INLINE = ['jsonc-parser', 'ignore', 'canonicalize'];

/** What `boot.ts` expects of a chunk: one function expression. */
export const CHUNK_OPTIONS = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  minify: true,
  legalComments: 'none',
  metafile: true,
  mainFields: ['module', 'main'],
  supported: { 'dynamic-import': false },
  banner: { js: '(function(require,module,exports){"use strict";' },
  footer: { js: '})' },
} satisfies BuildOptions;

/** esbuild escapes strings and names, but leaves regular expressions as they are. */
export const ascii = (code: string): string =>
  code.replace(/[^\0-\x7f]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

function chunkOf(specifier: string, path: string): string {
  if (specifier.startsWith('.'))
    return `${basename(dirname(path))}-${basename(path, '.generated.js')}-${/packages[\\/]([^\\/]+)/.exec(path)?.[1]}`;
  // ajv and its plug-ins compare classes, so they must share one copy.
  return specifier.startsWith('ajv') ? 'ajv' : (specifier.replace('@', '').split('/')[0] ?? specifier);
}

/** Leaves the heavy modules out of the main bundle and builds them beside it. `onBuilt` gets every file that went in. */
export function splitChunks(outDir: string, onBuilt: (inputs: string[]) => void): Plugin {
  const chunks = new Map<string, Map<string, string>>();
  const buildChunk = async ([name, modules]: [string, Map<string, string>]) => {
    const entries = [...modules].map(([key, path]) => `${JSON.stringify(key)}: () => require(${JSON.stringify(path)})`);
    const result = await build({
      ...CHUNK_OPTIONS,
      write: false,
      stdin: { contents: `module.exports = {${entries}}`, resolveDir: '.' },
    });
    writeFileSync(join(outDir, `${name}.js`), ascii(result.outputFiles[0]?.text ?? ''));
    return result;
  };
  return {
    name: 'split-chunks',
    setup({ onResolve, onLoad, onEnd, resolve }) {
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
      onEnd(async (main) => {
        const results: BuildResult[] = [main, ...(await Promise.all([...chunks].map(buildChunk)))];
        onBuilt(results.flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {})));
      });
    },
  };
}
