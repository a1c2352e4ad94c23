import type { EventEmitter } from 'node:events';
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { type JsonObject, LIMITS, readBounded, reasonOf } from '@plugproof/core';
import packlist from 'npm-packlist';

/** The part of an Arborist node that npm-packlist reads. */
export interface PackageNode {
  readonly path: string;
  readonly package: JsonObject;
  readonly isProjectRoot: boolean;
  readonly isLink: boolean;
  readonly edgesOut: Map<string, { readonly to: PackageNode }>;
  target?: PackageNode;
}

export interface FileList {
  readonly paths: readonly string[];
  /** What would stop npm, by absolute path, with the cause. */
  readonly obstacles: ReadonlyMap<string, string>;
}

/** npm-packlist exports its walker, one for each folder, without types. */
interface Walker extends EventEmitter {
  readonly path: string;
  start(): void;
  walkerOpt(entry: string, options: object): object;
  walker(entry: string, options: object, done: () => void): void;
  stat(item: { entry: string }, done: () => void): void;
  onstat(item: object, done: () => void): void;
  addIgnoreFile(file: string | symbol, done: () => void): void;
  gatherBundles(): Promise<void>;
}

/** npm's own walk, but it goes on past what it cannot read. */
export function listFiles(tree: PackageNode, options: object): Promise<FileList> {
  const obstacles = new Map<string, string>();
  const note = (path: string, error: unknown) => void obstacles.set(path, reasonOf(error).replace(`${path}: `, ''));
  const look = <T>(path: string, at: (path: string) => T): T | undefined => {
    try {
      return at(path);
    } catch (error) {
      return note(path, error);
    }
  };
  const { Walker } = packlist as unknown as { Walker: new (tree: PackageNode, options: object) => Walker };

  class Lenient extends Walker {
    override walker(entry: string, inner: object, done: () => void): void {
      new Lenient(tree, this.walkerOpt(entry, inner)).once('done', done).start();
    }

    override stat(item: { entry: string }, done: () => void): void {
      // npm leaves out a name that Windows cannot hold.
      const st = item.entry.includes('*') ? undefined : look(join(this.path, item.entry), (path) => lstatSync(path));
      if (st) this.onstat({ ...item, st, isSymbolicLink: st.isSymbolicLink() }, done);
      else done();
    }

    override addIgnoreFile(file: string | symbol, done: () => void): void {
      // npm's own reading would wait for ever on a FIFO.
      const read = (path: string) => readBounded(path, LIMITS.documentBytes);
      if (typeof file !== 'string' || look(join(this.path, file), read)) super.addIgnoreFile(file, done);
      else done();
    }

    override gatherBundles(): Promise<void> {
      return super.gatherBundles().catch((error) => note(error.path ?? join(this.path, 'node_modules'), error));
    }

    override emit(event: string | symbol, data?: unknown): boolean {
      if (event !== 'error') return super.emit(event, data);
      note(this.path, data);
      return super.emit('done');
    }
  }

  return new Promise((resolve) => {
    const top = new Lenient(tree, { ...options, isPackage: true });
    top.once('done', (paths: string[]) => resolve({ paths, obstacles })).start();
  });
}
