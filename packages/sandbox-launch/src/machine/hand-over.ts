import { chmodSync, copyFileSync, lchownSync, lstatSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { SANDBOX_ID } from '../defaults.ts';
import { currentIdentity } from '../linux/identity.ts';

/**
 * Makes a tree of the caller's own making fit to be a writable mount. Never give it a user's folder, since root gives
 * the files away, nor one that a confined process can change meanwhile.
 */
export function handOver(root: string): void {
  const { drops } = currentIdentity();
  const visit = (path: string) => {
    const stats = lstatSync(path);
    if (stats.isFile() && stats.nlink > 1) {
      // A write through a hard link would change the file's other names too.
      const copy = `${path}.${process.pid}.copy`;
      copyFileSync(path, copy);
      renameSync(copy, path);
    }
    if (!stats.isSymbolicLink() && (stats.mode & 0o200) === 0) chmodSync(path, stats.mode | 0o200);
    if (stats.isDirectory()) for (const name of readdirSync(path)) visit(join(path, name));
    if (drops) lchownSync(path, SANDBOX_ID, SANDBOX_ID);
  };
  visit(root);
}
