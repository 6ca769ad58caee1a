import { statSync } from 'node:fs';
import { attempt } from '#agent/access';

const LOOK_EVERY_MS = 300;

/** Changes whenever one of the files is written, replaced, removed, or reached through another link. */
export function stampOf(files: readonly string[]): string {
  return files
    .map((file) => attempt(() => statSync(file, { throwIfNoEntry: false })))
    .map((stats) => stats && [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join())
    .join(';');
}

/**
 * Calls `onSaved` once the files differ from `stamp` and have come to rest, so that half a file is not taken for the
 * whole. It polls, since events miss a link that is pointed elsewhere, and network folders. Gives the way to stop it.
 */
export function watchFiles(files: readonly string[], stamp: string, onSaved: () => void): () => void {
  let handled = stamp;
  let seen = stamp;
  const timer = setInterval(() => {
    const before = seen;
    seen = stampOf(files);
    if (seen !== before || seen === handled) return;
    handled = seen;
    onSaved();
  }, LOOK_EVERY_MS);
  return () => clearInterval(timer);
}
