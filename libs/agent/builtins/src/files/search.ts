import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { type DiskAccess, attempt } from '#agent/access';
import { PinnedFolder, READ_FLAGS } from '../pinned.js';
import { MiB, showName } from '../tool.js';
import type { LineMatcher, Passage } from './line-matcher.js';
import { visibleEntries } from './list-directory.js';

const SLICE_MS = 5;
const NEWLINE = 0x0a;
/** How much of a line that fills the buffer is looked at again, so that a match across the cut is found. */
const OVERLAP = 4096;

export interface Query {
  /** Takes the path below the searched folder. */
  fitsName(relative: string): boolean;
  excluded: readonly string[];
  /** Absent in a search by name alone. */
  matcher: LineMatcher | undefined;
  /** Bytes without which a file cannot match. */
  needle: Buffer | undefined;
  wanted: number;
}

/** One walk. Files are read by blocking calls, which is several times faster, in slices that let other calls through. */
export class Search {
  readonly found: string[] = [];
  readonly skipped = new Set<string>();
  unreadable = 0;
  private buffer: Buffer | undefined;
  private passages: Passage[] = [];
  private pendingBytes = 0;
  private sliceEnd = 0;

  constructor(
    private readonly query: Query,
    private readonly disk: DiskAccess,
    private readonly signal: AbortSignal,
  ) {}

  /** `shown` is the folder as the caller wrote it, so that each result can be passed to another tool. */
  async folder(folder: PinnedFolder, shown: string, below = ''): Promise<void> {
    for (const { dirent, real, isAllowed } of await visibleEntries(folder, this.disk)) {
      if (this.isDone) return;
      if (performance.now() > this.sliceEnd) await this.pause();
      const relative = below + dirent.name;
      if (isAllowed && this.query.fitsName(relative)) {
        if (!this.query.matcher)
          this.found.push(showName(shown + relative + (dirent.isDirectory() ? '/' : '')));
        else if (dirent.isFile()) await this.file(folder.entry(dirent.name), shown + relative);
      }
      if (!dirent.isDirectory()) continue;
      if (this.query.excluded.includes(dirent.name)) this.skipped.add(dirent.name);
      else await this.subfolder(real, shown, `${relative}/`);
    }
  }

  async file(entry: string, shown: string): Promise<void> {
    const fd = attempt(() => openSync(entry, READ_FLAGS));
    if (fd === undefined) {
      this.unreadable++;
      return;
    }
    try {
      if (fstatSync(fd).isFile()) await this.scan(fd, shown);
    } catch (error) {
      this.noteUnreadable(error);
    } finally {
      closeSync(fd);
    }
  }

  async flush(): Promise<void> {
    const { passages, query } = this;
    this.passages = [];
    this.pendingBytes = 0;
    if (passages.length === 0 || !query.matcher) return;
    const matches = await query.matcher.match(passages, query.wanted - this.found.length, this.signal);
    for (const { file, line, text } of matches) this.found.push(`${showName(file)}:${line}:${text}`);
  }

  private get isDone(): boolean {
    return this.found.length >= this.query.wanted;
  }

  private async subfolder(real: string, shown: string, below: string): Promise<void> {
    const folder = attempt(() => PinnedFolder.open(real));
    if (!folder) this.unreadable++;
    await folder
      ?.use(() => this.folder(folder, shown, below))
      .catch((error: unknown) => this.noteUnreadable(error));
  }

  private async scan(fd: number, file: string): Promise<void> {
    const buffer = (this.buffer ??= Buffer.allocUnsafe(MiB));
    const { needle } = this.query;
    for (let filled = 0, firstLine = 1, isFirst = true; !this.isDone; isFirst = false) {
      for (let count = 1; count > 0 && filled < buffer.length; filled += count) {
        count = readSync(fd, buffer, filled, buffer.length - filled, null);
      }
      const bytes = buffer.subarray(0, filled);
      const isLast = filled < buffer.length;
      if (isFirst && bytes.subarray(0, 8192).includes(0)) return;

      const end = isLast ? filled : bytes.lastIndexOf(NEWLINE) + 1;
      if (!needle || bytes.includes(needle)) {
        this.passages.push({ file, text: bytes.toString('utf8', 0, end || filled), firstLine });
        this.pendingBytes += filled;
      }
      if (this.pendingBytes >= MiB) await this.flush();
      if (isLast) return;
      if (performance.now() > this.sliceEnd) await this.pause();
      for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) firstLine++;
      filled = buffer.copy(buffer, 0, end || filled - OVERLAP, filled);
    }
  }

  /** One entry that the system will not show must not end the search. */
  private noteUnreadable(error: unknown): void {
    if ((error as NodeJS.ErrnoException).errno === undefined) throw error;
    this.unreadable++;
  }

  private async pause(): Promise<void> {
    await setImmediate();
    this.signal.throwIfAborted();
    this.sliceEnd = performance.now() + SLICE_MS;
  }
}
