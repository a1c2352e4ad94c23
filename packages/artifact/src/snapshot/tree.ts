import { type FileEntry, LIMITS, PlugproofError, type ReadOptions, type Snapshot } from '@plugproof/core';
import { tooLarge } from '@plugproof/core/internal';

/** Anything but a folder. `read` is given the name to use in its errors. */
export interface Leaf extends Omit<FileEntry, 'path'> {
  read(label: string): Uint8Array;
  /** As much as fits in the buffer, from an offset. */
  readPiece?(buffer: Uint8Array, start: number, label: string): Uint8Array;
}

export type Folder = Map<string, Folder | Leaf>;

const MAX_LINKS = 40;

/** Puts a leaf at a path. Returns false when a file and a folder would share a name. */
export function insert(root: Folder, path: string, leaf: Leaf): boolean {
  const segments = path.split('/');
  const name = segments.pop() ?? '';
  let folder = root;
  for (const segment of segments) {
    const next: Folder | Leaf = folder.get(segment) ?? new Map();
    if (!(next instanceof Map)) return false;
    folder.set(segment, next);
    folder = next;
  }
  if (folder.get(name) instanceof Map) return false;
  folder.set(name, leaf);
  return true;
}

/** Leaves `size` and `executable` to its leaf, where they may cost a system call. */
class Entry implements FileEntry {
  readonly kind: FileEntry['kind'];

  constructor(
    readonly path: string,
    private readonly leaf: Leaf,
  ) {
    this.kind = leaf.kind;
  }
  get size() {
    return this.leaf.size;
  }
  get executable() {
    return this.leaf.executable;
  }
  get linkTarget() {
    return this.leaf.linkTarget;
  }
}

export class TreeSnapshot implements Snapshot {
  private entries: FileEntry[] | undefined;

  constructor(
    private readonly root: Folder,
    private readonly onDisk?: (path: string) => boolean,
  ) {}

  get files(): readonly FileEntry[] {
    this.entries ??= collect(this.root, '', []).sort((a, b) => (a.path < b.path ? -1 : 1));
    return this.entries;
  }

  entry(path: string): FileEntry | undefined {
    const node = this.find(path);
    return node && !(node instanceof Map) ? new Entry(path, node) : undefined;
  }

  list(folder: string): readonly string[] | undefined {
    const node = this.follow(folder);
    return node instanceof Map ? [...node.keys()].sort() : undefined;
  }

  resolve(path: string): string | undefined {
    if (path.startsWith('/')) return undefined;
    const direct = this.find(path);
    if (direct instanceof Map || direct?.kind === 'file') return path;
    const pending = path.split('/').reverse();
    const names: string[] = [];
    const nodes: (Folder | Leaf)[] = [];
    let links = 0;
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      const here = nodes.at(-1) ?? this.root;
      if (!(here instanceof Map)) return undefined;
      if (name === '' || name === '.') continue;
      if (name === '..') {
        if (!nodes.pop()) return undefined;
        names.pop();
        continue;
      }
      const node = here.get(name);
      if (!node) return undefined;
      if (node instanceof Map || node.kind !== 'symlink') {
        names.push(name);
        nodes.push(node);
      } else {
        if (++links > MAX_LINKS || !node.linkTarget || /^(?:[/\\]|[a-z]:)/i.test(node.linkTarget)) return undefined;
        pending.push(...node.linkTarget.split('/').reverse());
      }
    }
    return names.join('/');
  }

  read(path: string, options: ReadOptions = {}): Uint8Array {
    const node = this.follow(path);
    if (node && !(node instanceof Map)) return readLeaf(node, path, options);
    const absent = this.find(path) ? 'its link loops, leads out of the package or names nothing' : 'no such file';
    throw new PlugproofError('unreadable', `${path}: ${node ? 'it is a folder' : absent}`);
  }

  leftOut(path: string): boolean {
    return !this.find(path) && this.resolve(path) === undefined && (this.onDisk?.(path) ?? false);
  }

  below(folder: string): Snapshot {
    if (folder === '' || folder === '.') return this;
    const node = this.follow(folder);
    const { onDisk } = this;
    return new TreeSnapshot(node instanceof Map ? node : new Map(), onDisk && ((path) => onDisk(`${folder}/${path}`)));
  }

  private find(path: string): Folder | Leaf | undefined {
    let node: Folder | Leaf | undefined = this.root;
    for (const name of path === '' ? [] : path.split('/')) node = node instanceof Map ? node.get(name) : undefined;
    return node;
  }

  private follow(path: string): Folder | Leaf | undefined {
    const real = this.resolve(path);
    return real === undefined ? undefined : this.find(real);
  }
}

function readLeaf(leaf: Leaf, path: string, { reuse, start, limit = LIMITS.fileBytes }: ReadOptions): Uint8Array {
  const piece = reuse && leaf.readPiece?.(reuse, start ?? 0, path);
  const reachedEnd = reuse && piece && piece.length < reuse.length;
  if ((reachedEnd ? piece.length : leaf.size) > limit) throw tooLarge(path, limit);
  if (!reuse || start === undefined) return reachedEnd ? piece : leaf.read(path);
  return piece ?? leaf.read(path).subarray(start, start + reuse.length);
}

function collect(folder: Folder, prefix: string, into: FileEntry[]): FileEntry[] {
  folder.forEach((node, name) => {
    if (node instanceof Map) collect(node, `${prefix}${name}/`, into);
    else into.push(new Entry(prefix + name, node));
  });
  return into;
}
