import { lstatSync } from 'node:fs';
import { posix } from 'node:path';
import { orUndefined, SandboxError } from '../errors.ts';
import { linkOf, realPathOf, statOf } from '../machine/paths.ts';
import { readText } from '../machine/read-text.ts';

const MAX_LINKS = 40;

/** An unpacked image. Its links are followed here, as the kernel will inside, so that none leads to the machine's files. */
export class ImageTree {
  readonly #root: string;

  constructor(path: string) {
    const root = realPathOf(path);
    if (!root || root === '/' || !statOf(root)?.isDirectory())
      throw new SandboxError('invalid-option', `The root ${path} is not a folder with an image in it`);
    this.#root = root;
  }

  /** The path inside with no link in it. Its end need not exist. Undefined for a loop of links. */
  resolve(path: string): string | undefined {
    const parts = path.split('/');
    let reached = '/';
    for (let links = 0; parts.length > 0; ) {
      const next = posix.join(reached, parts.shift() ?? '');
      const text = linkOf(this.#root + next);
      if (text && ++links > MAX_LINKS) return undefined;
      if (text) parts.unshift(...text.split('/'));
      if (!text) reached = next;
      else if (text.startsWith('/')) reached = '/';
    }
    return reached;
  }

  /** Where a file or folder of the image lies on this machine. */
  find(path: string): string | undefined {
    const inside = this.resolve(path);
    const found = inside && posix.join(this.#root, inside);
    return found && orUndefined(() => lstatSync(found)) ? found : undefined;
  }

  /** The rows of a file like /etc/passwd. */
  table(path: string): string[][] {
    const file = this.find(path);
    return ((file && readText(file)) ?? '').split(/\r?\n/).map((line) => line.split(':'));
  }
}
