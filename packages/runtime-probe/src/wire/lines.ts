const NEWLINE = 0x0a;

/** Cuts bytes into lines, wherever the chunks end. A line over the limit is dropped, and `tooLong` is told once. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private length = 0;

  constructor(
    private readonly limit: number,
    private readonly onLine: (line: Buffer) => void,
    private readonly tooLong: () => void,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.add(chunk.subarray(start, end));
      const whole = this.length <= this.limit;
      const line = this.takeRest();
      if (whole) this.onLine(line);
      start = end + 1;
    }
    this.add(chunk.subarray(start));
  }

  /** Removes and returns the line that has not ended yet. */
  takeRest(): Buffer {
    const line = Buffer.concat(this.parts);
    this.parts = [];
    this.length = 0;
    return line;
  }

  private add(part: Buffer): void {
    if (part.length === 0 || this.length > this.limit) return;
    this.length += part.length;
    this.parts.push(part);
    if (this.length <= this.limit) return;
    this.parts = [];
    this.tooLong();
  }
}
