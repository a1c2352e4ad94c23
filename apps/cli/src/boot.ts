// The executable. Parsing and compiling the bundle would take longer than a whole `check`, so the build stores V8's
// bytecode beside each chunk. It holds code, never a result. Under another Node the chunks are compiled as usual.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const loaded = new Map<string, { exports: unknown }>();
const engine = `${process.version}-${process.platform}-${process.arch}`;

/** `check` sits in pre-commit hooks, so it has bytecode without the functions that only other commands run. */
const variant = (chunk: string) => (chunk === 'main' && process.argv[2] === 'check' ? 'check' : chunk);

const cacheOf = (chunk: string) => join(__dirname, `${variant(chunk)}.${engine}.bytecode`);

function readCache(chunk: string): Buffer | undefined {
  try {
    return readFileSync(cacheOf(chunk));
  } catch {
    return undefined;
  }
}

function load(chunk: string): unknown {
  let module = loaded.get(chunk);
  if (!module) {
    module = { exports: {} };
    loaded.set(chunk, module);
    const filename = join(__dirname, `${chunk}.cjs`);
    // The build leaves only ASCII, which V8 keeps at one byte a character.
    const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: readCache(chunk) });
    if (process.env.PLUGPROOF_STORE_BYTECODE)
      process.on('exit', () => writeFileSync(cacheOf(chunk), script.createCachedData()));
    script.runInThisContext()(requireInChunk, module, module.exports, __dirname);
  }
  return module.exports;
}

/** Takes `node:NAME`, `./CHUNK` for our own code, or `chunk:CHUNK SPECIFIER` for a module of a library. */
function requireInChunk(name: string): unknown {
  if (name.startsWith('node:')) return process.getBuiltinModule(name);
  if (name.startsWith('./')) return load(name.slice(2));
  if (!name.startsWith('chunk:')) return require(name);
  const [chunk = '', specifier = ''] = name.slice('chunk:'.length).split(' ');
  return (load(chunk) as Record<string, () => unknown>)[specifier]?.();
}

load('main');
