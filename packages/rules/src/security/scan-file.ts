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

/** Of one file. */
export const MAX_SECRETS = 20;

const hasNul = (bytes: Buffer): boolean => bytes.subarray(0, 1024).includes(0);
const hasUtf8Mark = (bytes: Buffer): boolean => bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
const hasUtf16Mark = (bytes: Buffer): boolean => (bytes[0] ?? 0) + (bytes[1] ?? 0) === 0xff + 0xfe;

/** A binary file is not searched. A NUL in a skill or a hook's script must not switch the scan off. */
export const isBinary = (start: Buffer, role: Role): boolean =>
  role === 'other' && hasNul(start) && !hasUtf8Mark(start) && !hasUtf16Mark(start);

export const isShellScript = (start: Buffer): boolean =>
  start[0] === 0x23 && /^#!.*sh\b/.test(start.toString('latin1', 0, 40));

export function scanFile(scan: FileScan, file: string, content: Uint8Array, role: Role): void {
  const raw = Buffer.isBuffer(content) ? content : Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  if (isBinary(raw, role)) return;
  const bytes = hasUtf8Mark(raw) || hasUtf16Mark(raw) ? Buffer.from(decodeText(raw).text) : raw;
  scanText(scan, file, bytes, role, isShellScript(bytes));
}

/** `bytes` is UTF-8 without a byte-order mark. */
export function scanText(scan: FileScan, file: string, bytes: Buffer, role: Role, isScript: boolean): void {
  const prose = role === 'component' || role === 'reference' || role === 'document';
  if (!/(?:-lock\.(?:json|yaml)|\.lock|\.sum)$/.test(file)) {
    for (const secret of findFileSecrets(bytes, prose).slice(0, MAX_SECRETS)) {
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
  if (role === 'document' || (role === 'other' && !isScript)) return;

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
