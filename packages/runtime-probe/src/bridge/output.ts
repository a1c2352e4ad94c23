import { Readable } from 'node:stream';

const [LINE_FEED, RETURN, SPACE] = [0x0a, 0x0d, 0x20];

/** The bridge's stdout. */
export class Output {
  readonly stream = new Readable({ read: () => this.release() });
  private full: Promise<void> | undefined;
  private onRoom: (() => void) | undefined;
  private ended = false;

  /** Takes valid JSON, in which a line break can only be a blank between two tokens. */
  write(json: Buffer): void {
    if (this.ended) return;
    let end = json.length;
    while (json[end - 1] === LINE_FEED || json[end - 1] === RETURN) end--;
    const line = Buffer.allocUnsafe(end + 1);
    json.copy(line, 0, 0, end);
    line[end] = LINE_FEED;
    for (const byte of [LINE_FEED, RETURN]) {
      for (let at = line.indexOf(byte); at >= 0 && at < end; at = line.indexOf(byte, at)) line[at] = SPACE;
    }
    if (this.stream.push(line)) return;
    this.full ??= new Promise((resolve) => {
      this.onRoom = resolve;
    });
  }

  /** To be awaited before reading more from anywhere, so that a slow host holds the server back. */
  room(): Promise<void> | undefined {
    return this.full;
  }

  end(): void {
    this.ended = true;
    this.stream.push(null);
    this.release();
  }

  private release(): void {
    this.full = undefined;
    this.onRoom?.();
  }
}
