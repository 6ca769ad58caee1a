import {
  appendFileSync,
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  statSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from '#agent/access';

export const LOG_BYTES = 1024 * 1024;

const olderOf = (file: string): string => `${file}.1`;

/** Opens the file anew each time, so that it may be deleted or rotated by others too. Lines are few. */
export function appendToLog(file: string, text: string): void {
  attempt(() => {
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (size === undefined) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    else if (size + Buffer.byteLength(text) > LOG_BYTES) renameSync(file, olderOf(file));
    appendFileSync(file, text, { mode: 0o600 });
  });
}

/** Reads a log as it grows, and across its rotations. */
export class LogReader {
  private descriptor: number | undefined;
  private partialLine = Buffer.alloc(0);

  constructor(private readonly file: string) {}

  /** The lines from before the last rotation. */
  older(): string[] {
    return (attempt(() => readFileSync(olderOf(this.file), 'utf8')) ?? '').split('\n').filter(Boolean);
  }

  /** The whole lines that have not been given yet. */
  read(): string[] {
    const current = attempt(() => statSync(this.file).ino);
    const chunks = [this.partialLine];
    if (this.descriptor !== undefined) {
      chunks.push(readFileSync(this.descriptor));
      if (fstatSync(this.descriptor).ino !== current) this.close();
    }
    if (this.descriptor === undefined && current !== undefined) {
      this.descriptor = attempt(() => openSync(this.file, 'r'));
      if (this.descriptor !== undefined) chunks.push(readFileSync(this.descriptor));
    }
    const bytes = Buffer.concat(chunks);
    const end = bytes.lastIndexOf('\n') + 1;
    this.partialLine = bytes.subarray(end);
    return bytes.toString('utf8', 0, end).split('\n').filter(Boolean);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
