import { extname, resolve } from 'node:path';
import { transform } from 'esbuild';
import { type OutputChunk, type OutputOptions, type Plugin, type RollupBuild, rollup } from 'rollup';
import { writeChunk } from './chunk-file.ts';
import { libraries } from './libraries.ts';

const inPackage = (name: string, file: string) => resolve(`../../packages/${name}/src/${file}`);

/**
 * A chunk costs a little to open and more for each function in it, run or not. So all that an ordinary `check` loads is
 * one chunk, what `gate` adds before it starts a server is a second, and the rest is split wherever it is imported late.
 */
const TOGETHER = {
  main: [
    resolve('src/main.ts'),
    resolve('src/commands/check.ts'),
    inPackage('api', 'check.ts'),
    inPackage('manifest-schema', 'codex/plugin.ts'),
    inPackage('manifest-schema', 'claude-code/plugin.ts'),
    inPackage('report', 'text/index.ts'),
  ],
  launch: [resolve('src/commands/gate.ts'), inPackage('api', 'gate.ts'), inPackage('artifact', 'stage/in-place.ts')],
};

const OUTPUT = {
  format: 'cjs',
  interop: 'auto',
  strict: false,
  generatedCode: { preset: 'es2015', symbols: false },
  dynamicImportInCjs: false,
  externalLiveBindings: false,
  hoistTransitiveImports: false,
  minifyInternalExports: true,
  entryFileNames: '[name]',
  chunkFileNames: ({ name }) => (name in TOGETHER ? '[name]' : 'part-[name]'),
} satisfies OutputOptions;

const sources: Plugin = {
  name: 'sources',
  resolveId(specifier) {
    if (specifier.startsWith('node:')) return false;
    const [scope, name = '', entry = 'index'] = specifier.split('/');
    return scope === '@plugproof' ? inPackage(name, `${entry}.ts`) : null;
  },
  async transform(code, id) {
    const loader = extname(id).slice(1) as 'ts' | 'js' | 'json';
    return (
      await transform(code, { loader, format: 'esm', target: 'node20', supported: { 'import-attributes': false } })
    ).code;
  },
};

const chunksOf = async (bundle: RollupBuild, options: OutputOptions = {}) =>
  (await bundle.generate({ ...OUTPUT, ...options })).output.filter((file) => file.type === 'chunk');

/** The group of each module that loads with one of `TOGETHER`, going by the chunks as Rollup would cut them itself. */
function groupsIn(chunks: readonly OutputChunk[]): Map<string, string> {
  const groups = new Map<string, string>();
  const seen = new Set<OutputChunk>();
  const add = (group: string, chunk: OutputChunk | undefined) => {
    if (!chunk || seen.has(chunk)) return;
    seen.add(chunk);
    for (const id of chunk.moduleIds) groups.set(id, group);
    for (const imported of chunks.filter(({ fileName }) => chunk.imports.includes(fileName))) add(group, imported);
  };
  for (const [group, ids] of Object.entries(TOGETHER)) {
    for (const id of ids) {
      const chunk = chunks.find(({ moduleIds }) => moduleIds.includes(id));
      if (!chunk) throw new Error(`${id} is not in the bundle`);
      add(group, chunk);
    }
  }
  return groups;
}

/** Writes every chunk into `dist`, and returns the files that went into them. */
export async function buildChunks(): Promise<string[]> {
  const heavy = libraries();
  const bundle = await rollup({
    input: { main: resolve('src/main.ts') },
    plugins: [sources, heavy.plugin],
    preserveEntrySignatures: false,
    treeshake: { moduleSideEffects: false },
    onwarn({ code, message }) {
      if (code === 'CIRCULAR_CHUNK' || code === 'UNRESOLVED_IMPORT' || code === 'MISSING_EXPORT')
        throw new Error(message);
    },
  });
  const groups = groupsIn(await chunksOf(bundle));
  const chunks = await chunksOf(bundle, { manualChunks: (id) => groups.get(id), onlyExplicitManualChunks: true });
  await Promise.all(chunks.map(({ fileName, code }) => writeChunk(fileName, code)));
  return [...chunks.flatMap(({ moduleIds }) => moduleIds), ...(await heavy.write())];
}
