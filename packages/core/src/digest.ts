import canonicalize from 'canonicalize';
import { newHash, sha256OfFile } from './pieces.ts';
import type { Snapshot } from './snapshot.ts';

export const sha256 = (data: string | Uint8Array): string => newHash().update(data).digest('hex');

/** `sha256:…` of a JSON value in RFC 8785 form. The round trip drops `undefined` and mends lone surrogates. */
export function digestOf(value: unknown): string {
  const json = JSON.stringify(value ?? null).replace(/(?<!\\)((?:\\\\)*)\\ud[89a-f][0-9a-f]{2}/g, '$1\\ufffd');
  return `sha256:${sha256(canonicalize(JSON.parse(json)) ?? '')}`;
}

/** in-toto's `dirHash`, as hex. It covers regular files only; `contentDigest` also covers modes and links. */
export function dirHash(snapshot: Snapshot): string {
  const files = snapshot.files.filter((file) => file.kind === 'file').map((file) => Buffer.from(file.path));
  const lines = files.sort(Buffer.compare).map((bytes) => {
    const path = bytes.toString();
    const digest = sha256OfFile(snapshot, path);
    // sha256sum's escape, so that a name cannot pose as two lines.
    return /[\n\\]/.test(path)
      ? `\\${digest}  ${path.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n`
      : `${digest}  ${path}\n`;
  });
  return sha256(lines.join(''));
}

/** `sha256:…` over every entry's name, content, execute bit and link text. */
export const contentDigest = (snapshot: Snapshot): string =>
  digestOf(
    snapshot.files.map((file) =>
      file.kind === 'file'
        ? [file.path, sha256OfFile(snapshot, file.path), file.executable]
        : [file.path, file.kind, file.linkTarget ?? ''],
    ),
  );
