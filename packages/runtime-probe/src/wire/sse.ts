import { LineSplitter } from './lines.ts';

export interface ServerEvent {
  readonly type: string;
  readonly data: Buffer;
}

/** Reads an event stream (WHATWG HTML, "Server-sent events"). Data stays bytes, so that bad UTF-8 can be seen. */
export class EventParser {
  /** Of the last event that arrived whole, so that one that was cut off is asked for again. */
  lastId: string | undefined;
  retryMs: number | undefined;
  private id: string | undefined;
  private type = '';
  private data: string[] = [];
  private size = 0;
  private first = true;
  private afterReturn = false;
  private readonly lines: LineSplitter;

  constructor(
    private readonly limit: number,
    private readonly onEvent: (event: ServerEvent) => void,
    private readonly tooLong: () => void,
  ) {
    this.lines = new LineSplitter(
      limit,
      (line) => this.read(line.toString('latin1')),
      () => this.grow(limit + 1),
    );
  }

  push(chunk: Buffer): void {
    if (chunk.length === 0) return;
    // A line may end in CR, LF or both, and the pair may be split between chunks.
    const text = chunk.toString('latin1', this.afterReturn && chunk[0] === 0x0a ? 1 : 0);
    this.afterReturn = text.endsWith('\r');
    this.lines.push(Buffer.from(text.replace(/\r\n?/g, '\n'), 'latin1'));
  }

  private read(raw: string): void {
    const line = this.first ? raw.replace(/^\xef\xbb\xbf/, '') : raw;
    this.first = false;
    const colon = line.indexOf(':');
    const field = colon < 0 ? line : line.slice(0, colon);
    const value = colon < 0 ? '' : line.slice(colon + (line[colon + 1] === ' ' ? 2 : 1));
    if (line === '') this.dispatch();
    else if (field === 'event') this.type = value;
    else if (field === 'id' && !value.includes('\0')) this.id = value;
    else if (field === 'retry' && /^\d+$/.test(value)) this.retryMs = Number(value);
    else if (field === 'data' && this.grow(value.length + 1)) this.data.push(value);
  }

  private grow(bytes: number): boolean {
    if (this.size <= this.limit && this.size + bytes > this.limit) this.tooLong();
    this.size += bytes;
    return this.size <= this.limit;
  }

  private dispatch(): void {
    const event = { type: this.type || 'message', data: Buffer.from(this.data.join('\n'), 'latin1') };
    const whole = this.size <= this.limit;
    this.lastId = this.id;
    [this.type, this.data, this.size] = ['', [], 0];
    if (whole && event.data.length > 0) this.onEvent(event);
  }
}
