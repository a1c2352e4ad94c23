import { posix } from 'node:path';
import { LIMITS, PlugproofError } from '@plugproof/core';
import { malformed } from './bytes.ts';
import type { Ownership } from './types.ts';

/** The content of a regular file. Hard links share one. */
export interface Content extends Ownership {
  /** The file that holds it, among those that were unpacked. */
  readonly number: number;
  readonly size: number;
  readonly mtime: number;
  sha256: string;
}

export type Leaf = { readonly content: Content } | { readonly link: string };

/** `layer` is the last layer that wrote it, or anything below it. */
type Folder = { layer: number; ownership?: Ownership; readonly children: Map<string, Node> };
type Node = Folder | (Leaf & { readonly layer: number });

/** As many as Linux follows. */
const MAX_LINKS = 40;
const OPAQUE = '.wh..wh..opq';

/** The names on the way to a path, with links followed as if the image were the whole disk. Undefined if they loop. */
export function resolveInRoot(
  path: string,
  linkAt: (names: readonly string[]) => string | undefined,
): string[] | undefined {
  const names: string[] = [];
  const pending = path.split('/').reverse();
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '..') names.pop();
    if (name === '' || name === '.' || name === '..') continue;
    if (names.push(name) > LIMITS.nesting)
      throw new PlugproofError('limit', `its folders nest deeper than ${LIMITS.nesting}`);
    const link = linkAt(names);
    if (link === undefined) continue;
    if (++links > MAX_LINKS) return undefined;
    names.length = link.startsWith('/') ? 0 : names.length - 1;
    pending.push(...link.split('/').reverse());
  }
  return names;
}

/**
 * An image's files, as its layers add up. The layers are applied here in memory and not on a disk, so that no entry
 * can lead anywhere else, whatever links come before it.
 */
export class ImageTree {
  readonly #root: Folder = { layer: 0, children: new Map() };
  #layer = 0;
  #count = 0;

  nextLayer(): void {
    this.#layer++;
  }

  /** Carries out an entry if it is a whiteout, and says whether it was. Either kind hides only what lower layers wrote. */
  whiteOut(path: string): boolean {
    const { parent, name } = this.#place(path);
    if (!name.startsWith('.wh.')) return false;
    this.#countOne();
    const hidden = name.slice('.wh.'.length);
    if (['', '.', '..'].includes(hidden)) throw malformed(`the whiteout ${path} names no file`);
    const folder = this.#find(parent);
    if (folder && 'children' in folder)
      this.#hideLower(folder, name === OPAQUE ? [...folder.children.keys()] : [hidden]);
    return true;
  }

  addFolder(path: string, ownership: Ownership): void {
    const { parent, name } = this.#place(path);
    if (name === '') return void this.#countOne();
    const old = this.#find([...parent, name]);
    const children = old && 'children' in old ? old.children : new Map<string, Node>();
    this.#set(path, { layer: this.#layer, ownership, children });
  }

  addLeaf(path: string, leaf: Leaf): void {
    this.#set(path, { ...leaf, layer: this.#layer });
  }

  addHardLink(path: string, target: string): void {
    const { parent, name } = this.#place(target);
    const node = this.#find([...parent, name]);
    if (!node || 'children' in node)
      throw malformed(`${path} is a hard link to ${target}, which is no file of the image`);
    this.addLeaf(path, node);
  }

  /** Every path from the root, with each folder before what it holds. */
  *entries(
    folder = this.#root,
    prefix = '',
  ): Iterable<readonly [string, Leaf | Pick<Folder, 'ownership' | 'children'>]> {
    for (const [name, node] of folder.children) {
      yield [prefix + name, node];
      if ('children' in node) yield* this.entries(node, `${prefix}${name}/`);
    }
  }

  /** An entry goes through the links among its parents, and replaces a link that has its own name. */
  #place(path: string): { parent: string[]; name: string } {
    const { dir, base } = posix.parse(posix.join('/', path));
    const parent = resolveInRoot(dir, (names) => {
      const node = this.#find(names);
      return node && 'link' in node ? node.link : undefined;
    });
    if (!parent) throw malformed(`the links on the way to ${path} loop`);
    return { parent, name: base };
  }

  #find(names: readonly string[]): Node | undefined {
    let node: Node | undefined = this.#root;
    for (const name of names) node = node && 'children' in node ? node.children.get(name) : undefined;
    return node;
  }

  #set(path: string, node: Node): void {
    const { parent, name } = this.#place(path);
    if (name === '') throw malformed('an entry replaces the root folder');
    let folder = this.#root;
    for (const step of parent) {
      const next = folder.children.get(step) ?? this.#put(folder, step, { layer: this.#layer, children: new Map() });
      if (!('children' in next)) throw malformed(`${path} lies below a file`);
      folder = next;
      folder.layer = this.#layer;
    }
    this.#put(folder, name, node);
  }

  #put(folder: Folder, name: string, node: Node): Node {
    this.#countOne();
    folder.children.set(name, node);
    return node;
  }

  #countOne(): void {
    if (++this.#count > LIMITS.fileCount)
      throw new PlugproofError('limit', `it has more than ${LIMITS.fileCount} entries`);
  }

  #hideLower(folder: Folder, names: readonly string[]): void {
    for (const name of names) {
      const node = folder.children.get(name);
      if (node && node.layer < this.#layer) folder.children.delete(name);
      else if (node && 'children' in node) this.#hideLower(node, [...node.children.keys()]);
    }
  }
}
