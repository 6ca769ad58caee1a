import { type FSWatcher, watch } from 'node:fs';
import { basename } from 'node:path';
import { attempt } from '#agent/access';

/** An editor's save is several steps, and between them the file may be absent or empty. */
const SETTLE_MS = 100;
/** Network and container mounts send no events, and neither does a folder that does not exist yet. */
const POLL_MS = 3000;

/** A look holds up the agent's calls, so a large folder is looked at less often. */
const REST_PER_LOOK = 20;

/** Says when it is worth looking again. It watches folders, since a watch on a file is lost when that is replaced. */
export class FolderWatch {
  private readonly watchers = new Map<string, FSWatcher | undefined>();
  private readonly poll = setInterval(() => this.soon(), POLL_MS).unref();
  private pauseMs = SETTLE_MS;
  private settling: NodeJS.Timeout | undefined;

  constructor(private readonly look: () => void) {}

  cover(folders: ReadonlySet<string>): void {
    for (const folder of this.watchers.keys()) if (!folders.has(folder)) this.drop(folder);
    for (const folder of folders) this.add(folder);
  }

  add(folder: string): void {
    if (this.watchers.get(folder)) return;
    const onEvent = (_: string, name: string | null): void => {
      // The folder itself may be gone, and one made in its place needs a new watch.
      if (name === basename(folder)) this.drop(folder);
      this.soon();
    };
    const watcher = attempt(() => watch(folder, { persistent: false }, onEvent));
    this.watchers.set(
      folder,
      watcher?.on('error', () => this.drop(folder)),
    );
  }

  close(): void {
    clearInterval(this.poll);
    clearTimeout(this.settling);
    this.cover(new Set());
  }

  private drop(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }

  /** Not put off by further events, or a log that is written nearby would put it off for ever. */
  private soon(): void {
    this.settling ??= setTimeout(() => {
      this.settling = undefined;
      const started = performance.now();
      this.look();
      this.pauseMs = Math.min(Math.max(SETTLE_MS, (performance.now() - started) * REST_PER_LOOK), POLL_MS);
    }, this.pauseMs).unref();
  }
}
