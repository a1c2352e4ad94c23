// The executable. It stays small, because Node's compile cache serves only the files that are loaded after it.
import { lstatSync, mkdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';

/** Node 22 and later can keep compiled code between runs, and drop it when the source changes. */
function useCompileCache(): void {
  if (Number.parseInt(process.versions.node, 10) < 22) return;
  const { HOME, LOCALAPPDATA, XDG_CACHE_HOME } = process.env;
  const base = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && join(HOME, '.cache'));
  // Inside the working folder, the cache could come with a target, and would change the target's digest.
  if (!base || !isAbsolute(base) || join(base, '/').startsWith(join(process.cwd(), '/'))) return;
  const folder = join(base, 'plugproof');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Whoever can write the cache chooses the code that runs. That rules out Node's default, the shared temporary folder.
  const stats = lstatSync(folder);
  const isPrivate = !process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o022) === 0);
  if (stats.isDirectory() && isPrivate) require('node:module').enableCompileCache?.(folder);
}

try {
  useCompileCache();
} catch {
  // Without a cache, such as in a read-only home, plugproof only starts a little later.
}

const [, , command = ''] = process.argv;
require(join(__dirname, `${['check', 'serve'].includes(command) ? command : 'main'}.cjs`));
