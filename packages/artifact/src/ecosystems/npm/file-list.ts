import type { EventEmitter } from 'node:events';
import { type Dirent, lstatSync, readdir } from 'node:fs';
import { join } from 'node:path';
import { type JsonObject, LIMITS, readBounded, reasonOf } from '@plugproof/core';
import { throwIfOutOfDescriptors } from '@plugproof/core/internal';
import packlist from 'npm-packlist';
import { type Rules, rulesFor } from './patterns.ts';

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

/** npm-packlist exports its walker, one for each folder, without types. These members are private, so its version is pinned. */
interface Walker extends EventEmitter {
  readonly path: string;
  ignoreRules: Rules;
  start(): void;
  sort(): number;
  onReaddir(entries: string[]): void;
  processPackage(done: () => void): void;
  injectRules(file: string, rules: readonly string[]): void;
  walkerOpt(entry: string, options: object): object;
  walker(entry: string, options: object, done: () => void): void;
  stat(item: { entry: string }, done: () => void): void;
  onstat(item: object, done: () => void): void;
  addIgnoreFile(file: string | symbol, done: () => void): void;
  onReadIgnoreFile(file: string | symbol, text: string, done: () => void): void;
  filterEntry(entry: string, asFolder?: boolean, name?: string): boolean;
  gatherBundles(): Promise<void>;
}

/** In the order in which they outrank each other. */
const PATTERN_FILES = ['package.json', '.npmignore', '.gitignore'];
const BAD_PATTERN = 'a pattern in it is too long or too complex';

/**
 * Lists the files as npm does, but notes what it cannot read and carries on, where npm would stop. `rules` stand in for
 * those that npm makes of `files`.
 */
export async function listFiles(tree: PackageNode, options: object, rules?: readonly string[]): Promise<FileList> {
  const errors = new Map<string, unknown>();
  const note = (path: string, error: unknown) => void errors.set(path, error);
  const look = <T>(path: string, at: (path: string) => T): T | undefined => {
    try {
      return at(path);
    } catch (error) {
      return note(path, error);
    }
  };
  const { Walker } = packlist as unknown as { Walker: new (tree: PackageNode, options: object) => Walker };

  /** npm compiles the same default patterns anew for every folder. */
  const compiled = new Map<string, Rules[string]>();

  class Lenient extends Walker {
    private types = new Map<string, Dirent>();

    override start(): void {
      readdir(this.path, { withFileTypes: true }, (error, entries) => {
        if (error) return void this.emit('error', error);
        this.types = new Map(entries.map((entry) => [entry.name, entry]));
        this.onReaddir([...this.types.keys()]);
      });
    }

    /** npm orders the files so that they compress well, which is slow, and a snapshot has an order of its own. */
    override sort(): number {
      return 0;
    }

    override processPackage(done: () => void): void {
      if (rules) this.injectRules('package.json', rules);
      super.processPackage(done);
    }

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

    override onReadIgnoreFile(file: string | symbol, text: string, done: () => void): void {
      try {
        if (!compiled.has(text)) {
          super.onReadIgnoreFile(file, text, () => {});
          compiled.set(text, this.ignoreRules[file]);
        }
        this.ignoreRules[file] = compiled.get(text);
      } catch {
        note(join(this.path, typeof file === 'string' ? file : 'package.json'), BAD_PATTERN);
      }
      done();
    }

    /** A pattern is compiled when it is first matched, so it can fail here too. */
    override filterEntry(entry: string, asFolder?: boolean, name?: string): boolean {
      // npm asks of each entry both as a file and as a folder, and only then looks which it is.
      if (asFolder && this.types.get(entry)?.isFile()) return false;
      const all = this.ignoreRules;
      try {
        this.ignoreRules = rulesFor(all, entry, asFolder);
        return super.filterEntry(entry, asFolder, name);
      } catch {
        note(join(this.path, PATTERN_FILES.find((file) => all[file]) ?? 'package.json'), BAD_PATTERN);
        return true;
      } finally {
        this.ignoreRules = all;
      }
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

  const paths = await new Promise<string[]>((resolve) => {
    new Lenient(tree, { ...options, isPackage: true }).once('done', resolve).start();
  });
  return { paths, obstacles: new Map([...errors].map(([path, error]) => [path, describe(path, error)])) };
}

function describe(path: string, error: unknown): string {
  throwIfOutOfDescriptors(error);
  // Node gives npm such a name with replacement characters, and no file has that name.
  return path.includes('\ufffd') ? 'its name is not UTF-8' : reasonOf(error).replace(`${path}: `, '');
}
