import { decodeText, reasonOf, type Snapshot } from '@plugproof/core';
import type { Target } from '@plugproof/manifest-schema';
import { commandLines } from './declared.ts';
import { type Danger, findDangers } from './detect/commands.ts';
import { findConcealment, mayConceal } from './detect/concealment.ts';
import { type FileSecret, findFileSecrets } from './detect/file-secrets.ts';
import { findHidden, type Hidden, mayHideText } from './detect/hidden.ts';
import { lineAround, type Span } from './detect/span.ts';
import { findOverride, mayOverride, type Steering } from './detect/steering.ts';
import { type Trigger, triggerInCode, triggerInProse } from './detect/trigger.ts';
import { isAside, shippedFiles } from './shipped.ts';

type In<T> = T & { readonly file: string };

/** What one pass over the shipped files saw. Offsets are those of a Place. No content is kept. */
export interface Scan {
  readonly secrets: In<FileSecret & { readonly files: Snapshot }>[];
  readonly hidden: In<Hidden>[];
  readonly concealment: In<Span>[];
  readonly steering: In<Steering>[];
  readonly dangers: In<Danger & { readonly trigger: Trigger }>[];
  readonly unread: In<{ readonly reason: string }>[];
}

/** What a file is to its readers. A `component` is loaded by the host; a `reference` lies in a skill's folder. */
type Role = 'component' | 'reference' | 'document' | 'started' | 'shell' | 'other';

const scans = new WeakMap<Target, Scan>();

/** A scan is synchronous and keeps no bytes, so all scans can read into one buffer. */
let shared: Buffer | undefined;

/** Reads each file once, for all the rules. */
export function scanOf(target: Target): Scan {
  const known = scans.get(target);
  if (known) return known;
  const scan: Scan = { secrets: [], hidden: [], concealment: [], steering: [], dangers: [], unread: [] };
  const roleOf = rolesIn(target);
  shared ??= Buffer.allocUnsafeSlow(2 ** 20);
  for (const [files, { path, kind }] of shippedFiles(target)) {
    const role = kind === 'file' && roleOf(path);
    if (!role) continue;
    let bytes: Uint8Array;
    try {
      bytes = files.read(path, shared);
    } catch (error) {
      scan.unread.push({ file: path, reason: reasonOf(error) });
      continue;
    }
    const text = utf8Of(bytes, role);
    if (text) scanFile(scan, files, path, text, role);
  }
  scans.set(target, scan);
  return scan;
}

function rolesIn(target: Target): (path: string) => Role | undefined {
  const loaded = target.components.filter(({ kind }) => kind !== 'app');
  const components = new Set(loaded.map(({ file }) => target.files.resolve(file) ?? file));
  const skills = loaded.filter(({ kind }) => kind === 'skill').map(({ file }) => file.replace(/[^/]*$/, ''));
  const started = new Set(
    commandLines(target).flatMap(({ text }) =>
      text.split(/[\s;&|]+/).map((word) => word.replace(/["']/g, '').replace(/^(?:\$\{?\w+\}?|\.)\//, '')),
    ),
  );
  return (path) => {
    if (components.has(path)) return 'component';
    if (started.has(path)) return 'started';
    // Claude Code keeps the user's own sign-in beside their servers, and that file is never shipped.
    if (isAside(path) || (path === '.claude.json' && target.file)) return undefined;
    if (/\.(?:md|mdx|mdc|markdown|rst|adoc)$/i.test(path)) {
      return skills.some((folder) => path.startsWith(folder)) ? 'reference' : 'document';
    }
    return /\.(?:sh|bash|zsh|ps1|bat|cmd)$/.test(path) ? 'shell' : 'other';
  };
}

/** The file as UTF-8 without a byte-order mark; undefined for a binary file. */
function utf8Of(bytes: Uint8Array, role: Role): Buffer | undefined {
  const buffer = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (buffer[0] === 0xef && buffer[1] === 0xbb && buffer[2] === 0xbf) return buffer.subarray(3);
  if (!buffer.subarray(0, 1024).includes(0)) return buffer;
  const marked = (buffer[0] ?? 0) + (buffer[1] ?? 0) === 0xff + 0xfe;
  // A NUL in a skill or a hook's script must not switch the scan off.
  return (marked || role !== 'other') && buffer.length < 2 ** 26 ? Buffer.from(decodeText(buffer).text) : undefined;
}

function scanFile(scan: Scan, files: Snapshot, file: string, bytes: Buffer, role: Role): void {
  const prose = role === 'component' || role === 'reference' || role === 'document';
  if (!/(?:-lock\.(?:json|yaml)|\.lock|\.sum)$/.test(file)) {
    for (const secret of findFileSecrets(bytes, prose).slice(0, 20)) {
      scan.secrets.push({ ...secret, offset: bytes.toString('utf8', 0, secret.offset).length, file, files });
    }
  }
  // Past this size it cannot be one string.
  if (bytes.length > 2 ** 28) return;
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
