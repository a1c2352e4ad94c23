import { decodeText, type Snapshot } from '@plugproof/core';
import { piecesOf } from '@plugproof/core/internal';
import { emptyScan, type FileScan, isBinary, isShellScript, MAX_SECRETS, type Role, scanText } from './scan-file.ts';

/** More characters than any detector looks at before or after what it finds. */
const MARGIN = 2 ** 16;

/** A part of a text, which starts at `start`. Only what begins between `from` and `to` is seen with all its context. */
interface Window {
  readonly text: string;
  readonly start: number;
  readonly from: number;
  readonly to: number;
}

/** `scanFile` for a file that is too large to hold whole. It is scanned in windows that overlap. */
export function scanLargeFile(scan: FileScan, file: string, files: Snapshot, role: Role): void {
  const head = Buffer.from(files.read(file, { reuse: new Uint8Array(1024), start: 0 }).subarray(0, 1024));
  if (isBinary(head, role)) return;
  const { text: opening, encoding } = decodeText(head);
  const isScript = isShellScript(Buffer.from(opening));
  const all = emptyScan();
  for (const { text, start, from, to } of windowsOf(piecesOf(files, file), encoding.replace('-bom', ''))) {
    const seen = emptyScan();
    scanText(seen, file, Buffer.from(text), role, isScript);
    for (const kind of Object.keys(seen) as (keyof FileScan)[]) {
      const into: { offset: number }[] = all[kind];
      for (const found of seen[kind]) {
        const offset = start + found.offset;
        if (offset >= from && offset < to) into.push({ ...found, offset });
      }
    }
  }
  // As for a small file: each secret once, every dangerous command, and one of each other kind.
  const secrets = new Map(all.secrets.toReversed().map((secret) => [secret.value, secret]));
  scan.secrets.push(...[...secrets.values()].sort((a, b) => a.offset - b.offset).slice(0, MAX_SECRETS));
  const hidden = all.hidden.find(({ severity }) => severity === 'error') ?? all.hidden[0];
  if (hidden) scan.hidden.push(hidden);
  scan.concealment.push(...all.concealment.slice(0, 1));
  scan.steering.push(...all.steering.slice(0, 1));
  for (const danger of all.dangers) scan.dangers.push(danger);
}

function* windowsOf(pieces: Iterable<Uint8Array>, encoding: string): Generator<Window> {
  const decoder = new TextDecoder(encoding);
  let [text, start, from] = ['', 0, 0];
  for (const piece of pieces) {
    text += decoder.decode(piece, { stream: true });
    const to = start + text.length - MARGIN;
    yield { text, start, from, to };
    const dropped = Math.max(0, text.length - 2 * MARGIN);
    [text, start, from] = [text.slice(dropped), start + dropped, to];
  }
  yield { text, start, from, to: Infinity };
}
