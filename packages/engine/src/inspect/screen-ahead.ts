import type { Source } from '@plugproof/artifact';
import type { ResolvedTarget } from '../resolve/resolve.ts';
import { type Screening, TAKEN, WORTHWHILE_FILES } from './screening.ts';

export interface ScreenAhead {
  /** Takes a file from the other thread, and gives the mark that it left, if any. */
  mark(path: string): number;
  stop(): void;
}

/** Half of the time of a large check is the scan of file contents, which needs nothing but the files. */
export function screenAhead(
  source: Source,
  targets: readonly ResolvedTarget[],
  startScreening?: (screening: Screening) => () => void,
): ScreenAhead | undefined {
  if (!startScreening || source.kind !== 'folder' || source.tree.files.length < WORTHWHILE_FILES) return undefined;
  const folders = targets.flatMap((found) =>
    found.kind === 'package' && found.source === source ? found.candidate.dir : [],
  );
  // Beside other packages, the root is a marketplace, whose files are not shipped.
  const shipped = new Set(folders.length > 1 ? folders.filter((dir) => dir !== '') : folders);
  const indexes = new Map<string, number>();
  let [folder, isShipped] = ['/', false];
  for (const { path, kind } of source.tree.files) {
    const parent = path.slice(0, path.lastIndexOf('/') + 1);
    if (parent !== folder) [folder, isShipped] = [parent, isInAny(parent, shipped)];
    if (isShipped && kind === 'file') indexes.set(path, indexes.size);
  }
  const marks = new Uint8Array(new SharedArrayBuffer(indexes.size));
  const stop = startScreening({ root: source.root, paths: [...indexes.keys()].join('\0'), marks });
  return {
    stop,
    mark(path) {
      const index = indexes.get(path);
      return index === undefined ? 0 : Atomics.compareExchange(marks, index, 0, TAKEN);
    },
  };
}

function isInAny(path: string, folders: ReadonlySet<string>): boolean {
  if (folders.has('')) return true;
  for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) {
    if (folders.has(path.slice(0, end))) return true;
  }
  return false;
}
