import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { sha256 } from '@plugproof/core';
import { folder } from '@plugproof/testkit';
import { Header } from 'tar/header';

export const env = { PATH: process.env.PATH, HOME: folder(), GIT_CONFIG_NOSYSTEM: '1' };

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });

export function commit(root) {
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'Change', '--allow-empty');
  return root;
}

export function repository(files, ...flags) {
  const root = folder(files);
  git(root, 'init', '-q', '-b', 'main', ...flags);
  return commit(root);
}

export const pathsOf = (snapshot) => snapshot.files.map(({ path }) => path);
export const textIn = (snapshot, path) => Buffer.from(snapshot.read(path)).toString();

/** A .tgz of entries exactly as given, which a packer would refuse to write. */
export function rawTarball(entries) {
  const blocks = entries.flatMap(({ text = '', ...fields }) => {
    const header = Buffer.alloc(512);
    new Header({ type: 'File', mode: 0o644, size: text.length, ...fields }).encode(header);
    return [header, Buffer.from(text), Buffer.alloc(-text.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** A ZIP of entries exactly as given. `size` and `crc` may lie. */
export function rawZip(entries, comment = Buffer.alloc(0)) {
  const numbers = (...pairs) =>
    Buffer.concat(pairs.map(([bytes, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)));
  const [body, directory] = [[], []];
  for (const { path, text = '', mode = 0o100644, size = Buffer.byteLength(text), crc = crc32(text) } of entries) {
    const [name, data] = [Buffer.from(path), deflateRawSync(text)];
    const common = numbers(
      [2, 20],
      [2, 0x800],
      [2, 8],
      [4, 0],
      [4, crc],
      [4, data.length],
      [4, size],
      [2, name.length],
      [2, 0],
    );
    const rest = numbers([2, 0], [4, 0], [4, mode * 0x10000], [4, Buffer.concat(body).length]);
    directory.push(numbers([4, 0x02014b50], [2, 0x31e]), common, rest, name);
    body.push(numbers([4, 0x04034b50]), common, name, data);
  }
  const [files, listing] = [Buffer.concat(body), Buffer.concat(directory)];
  const counts = numbers([4, 0x06054b50], [4, 0], [2, entries.length], [2, entries.length]);
  return Buffer.concat([
    files,
    listing,
    counts,
    numbers([4, listing.length], [4, files.length], [2, comment.length]),
    comment,
  ]);
}

/** Every folder, file and link of an installed tree, with its mode and content. npm's own record of it is left out. */
export function listTree(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => path !== '.package-lock.json');
  const describe = (path) => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return `-> ${readlinkSync(path)}`;
    return `${(stats.mode & 0o7777).toString(8)} ${stats.isDirectory() ? 'folder' : sha256(readFileSync(path))}`;
  };
  return paths.sort().map((path) => `${path} ${describe(join(root, path))}`);
}
