const NEWLINE = 0x0a;

export interface LineHandlers {
  onLine(line: string): void;
  /** A line past the limit was dropped. Its two ends may tell which call it answered. */
  onOverlong(start: string, end: string): void;
}

const KEPT_BYTES = 1024;

/** Splits at LF alone, where `node:readline` also splits at U+2028, and holds no more than one line's limit. */
export class LineSplitter {
  private pieces: Buffer[] = [];
  private bytes = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly handlers: LineHandlers,
  ) {}

  add(chunk: Buffer): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      if (this.bytes === 0 && end - start <= this.maxBytes)
        this.handlers.onLine(chunk.toString('utf8', start, end));
      else {
        this.hold(chunk.subarray(start, end));
        this.release();
      }
    }
    if (start < chunk.length) this.hold(chunk.subarray(start));
  }

  private hold(piece: Buffer): void {
    this.pieces.push(piece);
    this.bytes += piece.length;
    if (this.bytes <= this.maxBytes) return;
    const held = Buffer.concat(this.pieces);
    // Copies, or the two ends would keep the whole alive.
    this.pieces = [Buffer.from(held.subarray(0, KEPT_BYTES)), Buffer.from(held.subarray(-KEPT_BYTES))];
  }

  private release(): void {
    const { pieces, bytes } = this;
    this.pieces = [];
    this.bytes = 0;
    if (bytes > this.maxBytes) this.handlers.onOverlong(String(pieces[0]), String(pieces[1]));
    else this.handlers.onLine(Buffer.concat(pieces).toString());
  }
}
