import { digestOf, type FileDigests, type FileEntry, isObject, LIMITS, type Snapshot } from '@plugproof/core';
import { attempt, sha256OfFile } from '@plugproof/core/internal';
import { foldToLimit, shortDigest } from './fold-digests.ts';

/** What differs between two builds of the same code: a checkout's line endings, and the time of the build. */
const BUILD_NOISE = /\r(?=\n)|20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z/g;
const TEXT = /\.(?:[cm]?[jt]sx?|json|py|sh|md|mdc|txt|ya?ml|toml|html|css)$/i;
const BUILD_RECORD = /\.(?:[cm]?[jt]s\.map|css\.map|tsbuildinfo|pyc)$|\.dist-info\/(?:RECORD|WHEEL)$/;
/** The version in the names of a wheel's own folders, which would make each of their files a new one in every release. */
const WHEEL_VERSION = /(?<=^[\w.]+)-[^/-]+(?=\.(?:dist-info|data)\/)/;
/** A report or evidence file of ours, saved in the folder that it is about. */
const SAVED_REPORT = /^\{\s*"formatVersion": ?1,\s*"tool"|^\{\s*"mediaType": ?"application\/vnd\.dev\.sigstore/;

/** Publishing tools add and drop these keys of a package.json. The install scripts are compared on their own. */
const PUBLISHING_KEY =
  /^(?:_.*|gitHead|readme|readmeFilename|devDependencies|packageManager|pnpm|publishConfig|scripts)$/;

export const digestsOf = (files: Snapshot, entries = files.files): FileDigests =>
  foldToLimit(
    Object.fromEntries(
      entries.flatMap((file) => {
        const digest = BUILD_RECORD.test(file.path) ? undefined : digestOfFile(files, file);
        return digest ? [[file.path.replace(WHEEL_VERSION, ''), digest]] : [];
      }),
    ),
  );

/** Undefined for a file that is no part of the package. */
export function digestOfFile(files: Snapshot, { path, kind, size, linkTarget }: FileEntry): string | undefined {
  if (kind !== 'file') return shortDigest(`${kind} ${linkTarget}`);
  // The security scan reports a file that cannot be read.
  const unreadable = `unreadable, ${size} bytes`;
  if (!TEXT.test(path) || size > LIMITS.documentBytes)
    return attempt(() => sha256OfFile(files, path).slice(0, 32)) ?? unreadable;
  const bytes = attempt(() => files.read(path));
  if (!bytes) return unreadable;
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  // One character a byte, so that no two contents read alike.
  const text = buffer.toString('latin1');
  if (path.endsWith('.json') && SAVED_REPORT.test(text)) return undefined;
  const manifest = path === 'package.json' && attempt((): unknown => JSON.parse(buffer.toString()));
  if (isObject(manifest))
    return shortDigest(
      digestOf(Object.fromEntries(Object.entries(manifest).filter(([key]) => !PUBLISHING_KEY.test(key)))),
    );
  const steady = text.replace(BUILD_NOISE, (noise) => (noise === '\r' ? '' : 'TIME'));
  return shortDigest(steady === text ? bytes : Buffer.from(steady, 'latin1'));
}
