import { writeFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';

/** esbuild escapes strings and names, but leaves regular expressions as they are. */
const ascii = (code: string): string =>
  code.replace(/[^\0-\x7f]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

export const RESOLUTION = { platform: 'node', mainFields: ['module', 'main'] } satisfies BuildOptions;

/** Writes CommonJS as `boot.ts` expects a chunk: one function expression, in ASCII. Returns the files bundled into it. */
export async function writeChunk(name: string, contents: string, { bundle = false } = {}): Promise<string[]> {
  const { outputFiles, metafile } = await build({
    ...RESOLUTION,
    stdin: { contents, resolveDir: '.' },
    bundle,
    format: 'cjs',
    target: 'node20',
    minify: true,
    legalComments: 'none',
    supported: { 'dynamic-import': false },
    banner: { js: '(function(require,module,exports,__dirname){"use strict";' },
    footer: { js: '})' },
    metafile: true,
    write: false,
  });
  writeFileSync(`dist/${name}.cjs`, ascii(outputFiles[0]?.text ?? ''));
  return Object.keys(metafile.inputs);
}
