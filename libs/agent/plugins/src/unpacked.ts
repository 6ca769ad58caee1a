import { mkdir, mkdtemp, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Files } from './archive.js';

export const removeFolder = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });

/** Writes checked files into a new folder below `parent`, and gives that. The caller removes it. */
export async function unpack(files: Files, parent: string): Promise<string> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  await removeAbandoned(parent);
  const folder = await mkdtemp(join(await realpath(parent), `${process.pid}-`));
  try {
    for (const [path, { content, isProgram }] of files) {
      const file = join(folder, path);
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(file, content, { flag: 'wx', mode: isProgram ? 0o500 : 0o400 });
    }
    return folder;
  } catch (error) {
    await removeFolder(folder);
    throw error;
  }
}

/** A killed agent leaves its folders. Other agents of this account may be using theirs. */
async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const owner = /^(\d+)-/.exec(name)?.[1];
    if (owner && !isRunning(Number(owner))) await removeFolder(join(parent, name));
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
