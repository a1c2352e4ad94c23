import type { Readable, Writable } from 'node:stream';
import { LineSplitter, parseJson } from '@plugproof/runtime-probe/internal';

/** Above what a gate allows a message, since real files and images pass through here. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** Either end of a relay. */
export interface Channel {
  readonly input: Readable;
  readonly output: Writable;
}

export interface LineHandlers {
  /** `value` is undefined for a line that is not JSON. */
  onLine(value: unknown, text: string): void;
  onTooLong(): void;
}

/** Hands on each line of a stream, no faster than `sink` takes what comes of them. Resolves at its end. */
export function readLines(from: Readable, { onLine, onTooLong }: LineHandlers, sink?: Writable): Promise<void> {
  const take = (line: Buffer) => {
    const text = line.toString().trim();
    if (text) onLine(parseJson(text), text);
  };
  const splitter = new LineSplitter(MAX_MESSAGE_BYTES, take, onTooLong);
  sink?.on('drain', () => from.resume()).on('close', () => from.resume());
  from.on('data', (chunk: Buffer) => {
    splitter.push(chunk);
    if (sink?.writableNeedDrain) from.pause();
  });
  return new Promise((resolve) => {
    if (from.readableEnded || from.destroyed) resolve();
    from.once('end', () => take(splitter.takeRest()));
    for (const event of ['end', 'close', 'error']) from.on(event, () => resolve());
  });
}

/** A carriage return is only white space to JSON, and some readers would take it for the end of a line. */
export function writeLine(to: Writable, text: string): void {
  if (to.writable) to.write(`${text.includes('\r') ? text.replaceAll('\r', ' ') : text}\n`);
}

export const errorReply = (id: unknown, code: number, message: string): string =>
  JSON.stringify({ jsonrpc: '2.0', id, error: { code, message } });
