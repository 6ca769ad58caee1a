import { renameSync, rmSync, writeFileSync } from 'node:fs';

/** A running agent sees the old file or the new, and never half of one. */
export function replaceFile(path: string, content: Buffer | string, mode: number): void {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, content, { mode, flag: 'wx', flush: true });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
