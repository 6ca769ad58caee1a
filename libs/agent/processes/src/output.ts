const KEPT_AT_EACH_END = 128 * 1024;

/** Keeps the start and the end of a stream, where a command says what it does and how it went. */
export class CappedOutput {
  private readonly head: Buffer[] = [];
  private tail = Buffer.alloc(0);
  private pending: Buffer[] = [];
  private pendingBytes = 0;
  private total = 0;

  add(chunk: Buffer): void {
    const room = Math.max(0, KEPT_AT_EACH_END - this.total);
    this.total += chunk.length;
    if (room > 0) this.head.push(chunk.subarray(0, room));
    if (room >= chunk.length) return;
    this.pending.push(chunk.subarray(room));
    this.pendingBytes += chunk.length - room;
    if (this.pendingBytes > 8 * KEPT_AT_EACH_END) this.trimTail();
  }

  toString(): string {
    this.trimTail();
    const cut = this.total - 2 * KEPT_AT_EACH_END;
    const mark = cut > 0 ? `\n[Output cut: ${cut} bytes are left out here.]\n` : '';
    return Buffer.concat([...this.head, Buffer.from(mark), this.tail]).toString();
  }

  private trimTail(): void {
    this.tail = Buffer.concat([this.tail, ...this.pending]).subarray(-KEPT_AT_EACH_END);
    this.pending = [];
    this.pendingBytes = 0;
  }
}
