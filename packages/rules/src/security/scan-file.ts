import { decodeText } from '@plugproof/core';
import { type Danger, findDangers } from './detect/commands.ts';
import { findConcealment, mayConceal } from './detect/concealment.ts';
import { type FileSecret, findFileSecrets } from './detect/file-secrets.ts';
import { findHidden, type Hidden, mayHideText } from './detect/hidden.ts';
import { lineAround, type Span } from './detect/span.ts';
import { findOverride, mayOverride, type Steering } from './detect/steering.ts';
import { type Trigger, triggerInCode, triggerInProse } from './detect/trigger.ts';

type In<T> = T & { readonly file: string };

/** What the detectors saw in some files. Offsets are those of a Place. No content is kept. */
export interface FileScan {
  readonly secrets: In<FileSecret>[];
  readonly hidden: In<Hidden>[];
  readonly concealment: In<Span>[];
  readonly steering: In<Steering>[];
  readonly dangers: In<Danger & { readonly trigger: Trigger }>[];
}

/** What a file is to its readers. A `component` is loaded by the host; a `reference` lies in a skill's folder. */
export type Role = 'component' | 'reference' | 'document' | 'started' | 'shell' | 'other';

export const emptyScan = (): FileScan => ({ secrets: [], hidden: [], concealment: [], steering: [], dangers: [] });

/** The role that a file has by its name alone. */
export const roleByName = (path: string): Role =>
  /\.(?:md|mdx|mdc|markdown|rst|adoc)$/i.test(path)
    ? 'document'
    : /\.(?:sh|bash|zsh|ps1|bat|cmd)$/.test(path)
      ? 'shell'
      : 'other';

/** The file as UTF-8 without a byte-order mark; undefined for a binary file. */
function utf8Of(bytes: Uint8Array, role: Role): Buffer | undefined {
  const buffer = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (buffer[0] === 0xef && buffer[1] === 0xbb && buffer[2] === 0xbf) return buffer.subarray(3);
  if (!buffer.subarray(0, 1024).includes(0)) return buffer;
  const marked = (buffer[0] ?? 0) + (buffer[1] ?? 0) === 0xff + 0xfe;
  // A NUL in a skill or a hook's script must not switch the scan off.
  return marked || role !== 'other' ? Buffer.from(decodeText(buffer).text) : undefined;
}

/** Returns false for a binary file, which is not searched. */
export function scanFile(scan: FileScan, file: string, content: Uint8Array, role: Role): boolean {
  const bytes = utf8Of(content, role);
  if (bytes) scanText(scan, file, bytes, role);
  return bytes !== undefined;
}

function scanText(scan: FileScan, file: string, bytes: Buffer, role: Role): void {
  const prose = role === 'component' || role === 'reference' || role === 'document';
  if (!/(?:-lock\.(?:json|yaml)|\.lock|\.sum)$/.test(file)) {
    for (const secret of findFileSecrets(bytes, prose).slice(0, 20)) {
      scan.secrets.push({ ...secret, offset: bytes.toString('utf8', 0, secret.offset).length, file });
    }
  }
  let decoded: string | undefined;
  const text = () => {
    decoded ??= bytes.toString();
    return decoded;
  };
  const hidden = mayHideText(bytes) && findHidden(text(), { code: !prose });
  if (hidden && (hidden.severity === 'error' || (role !== 'other' && role !== 'document')))
    scan.hidden.push({ ...hidden, file });
  if (
    role === 'document' ||
    (role === 'other' && !(bytes[0] === 0x23 && /^#!.*sh\b/.test(bytes.toString('latin1', 0, 40))))
  )
    return;

  // Latin-1 is a plain copy of the bytes, and patterns run faster on it. Offsets need the real text.
  const raw = bytes.toString('latin1');
  const concealment = mayConceal(raw) && findConcealment(text());
  const comment =
    concealment && !prose && /(?:^|\s)(?:#|\/\/|\/?\*)\s/.test(lineAround(text(), concealment.offset).before);
  if (concealment && !comment) scan.concealment.push({ ...concealment, file });
  if (role === 'reference') return;
  const steering = role === 'component' && !concealment && mayOverride(raw) && findOverride(text());
  if (steering) scan.steering.push({ ...steering, file });
  for (const danger of findDangers(raw).length > 0 ? findDangers(text()) : []) {
    const trigger =
      role === 'component' ? triggerInProse(text(), danger) : triggerInCode(text(), danger, file, role === 'started');
    if (trigger) scan.dangers.push({ ...danger, file, trigger });
  }
}
