import { lstat, readdir, rename, rmdir, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '#agent/sources';
import { hostSockets } from '../host-sockets.js';
import { PinnedFolder, withEntry } from '../pinned.js';
import { isWithin } from '#agent/access';
import {
  CHANGES,
  errorCode,
  pathGuards,
  pathParameter,
  textResult,
  ToolFailure,
  type Tool,
} from '../tool.js';
import { lstatIfPresent, withRegularFile, writeAtomically } from './regular-file.js';

const DELETIONS_AT_ONCE = 64;

async function moveAcrossFileSystems(from: string, parent: PinnedFolder, to: string): Promise<void> {
  await withRegularFile(from, (source, stats) =>
    writeAtomically(parent, to, stats, async (copy) => {
      await writeFile(copy, source.createReadStream({ autoClose: false }));
      await copy.utimes(stats.atime, stats.mtime);
    }),
  );
  await unlink(from);
}

export const moveFile: Tool<{ source: string; destination: string; overwrite?: boolean }> = {
  name: 'move_file',
  title: 'Move or rename',
  description:
    'Moves or renames a file, link or folder. The destination is its full new path, not the folder to put it in. ' +
    'Missing folders are created. An existing destination is kept, and the call fails, unless overwrite is set.',
  parameters: {
    source: pathParameter('What to move'),
    destination: pathParameter('Its new path'),
    overwrite: { type: 'boolean', description: 'Replace a file that is at the destination.' },
  },
  required: ['source', 'destination'],
  annotations: CHANGES,
  guards: pathGuards('source', 'destination'),
  run({ source, destination, overwrite }, access) {
    const disk = access.onDisk();
    const realSource = disk.resolve(source, 'entry');
    const realDestination = disk.resolve(destination, 'entry');
    return withEntry(realSource, async (from) => {
      const stats = await lstat(from);
      if (!stats.isFile()) {
        disk.requireNoRootWithin(realDestination, destination);
        // Commands are kept from a socket by its name.
        if (hostSockets().some((socket) => isWithin(socket, realSource))) {
          throw new Refusal(
            'PERMISSION_DENIED',
            'A socket in use, or a folder that holds one, cannot be moved.',
            'protected path',
          );
        }
      }
      if (stats.isDirectory()) {
        disk.requireWholeFolder(realSource, source);
        disk.requireWholeFolder(realDestination, destination);
        if (isWithin(realDestination, realSource))
          throw new ToolFailure('a folder cannot be moved into itself');
      } else if (destination.endsWith('/')) {
        throw new ToolFailure("the destination must include the file's new name");
      }
      await withEntry(
        realDestination,
        async (to, parent) => {
          if (!overwrite && (await lstatIfPresent(to))) {
            throw new ToolFailure('the destination exists. Choose another, or set overwrite');
          }
          await rename(from, to).catch((error: unknown) => {
            if (errorCode(error) !== 'EXDEV') throw error;
            if (!stats.isFile())
              throw new ToolFailure('only a regular file can be moved to another file system');
            return moveAcrossFileSystems(from, parent, to);
          });
        },
        { createParents: true },
      );
      return textResult(`Moved ${source} to ${destination}`);
    });
  },
};

/** Pins each folder on the way down. `fs.rm` goes by name, and would follow a folder that is swapped for a link. */
function empty(real: string, signal: AbortSignal): Promise<void> {
  return PinnedFolder.open(real).use(async (folder) => {
    const entries = await readdir(folder.path, { withFileTypes: true });
    const files = entries.filter((entry) => !entry.isDirectory());
    for (let index = 0; index < files.length; index += DELETIONS_AT_ONCE) {
      signal.throwIfAborted();
      // All must settle before the folder is closed, because its descriptor's number is then reused.
      const batch = files
        .slice(index, index + DELETIONS_AT_ONCE)
        .map(({ name }) => unlink(folder.entry(name)));
      await Promise.allSettled(batch);
      await Promise.all(batch);
    }
    for (const { name } of entries.filter((entry) => entry.isDirectory())) {
      signal.throwIfAborted();
      await empty(join(real, name), signal);
      await rmdir(folder.entry(name));
    }
  });
}

export const deleteFile: Tool<{ path: string; recursive?: boolean }> = {
  name: 'delete_file',
  title: 'Delete',
  description:
    'Deletes a file, a link (not what it leads to) or an empty folder, for good. A folder with content needs recursive.',
  parameters: {
    path: pathParameter('What to delete'),
    recursive: { type: 'boolean', description: 'Delete a folder with everything in it.' },
  },
  required: ['path'],
  annotations: { ...CHANGES, idempotentHint: true },
  guards: pathGuards('path'),
  run({ path, recursive }, access, call) {
    const disk = access.onDisk();
    const real = disk.resolve(path, 'entry');
    return withEntry(real, async (entry) => {
      const isFolder = (await lstat(entry)).isDirectory();
      if (isFolder && recursive) {
        disk.requireWholeFolder(real, path);
        await empty(real, call.signal);
      }
      await (isFolder ? rmdir(entry) : unlink(entry));
      return textResult(`Deleted ${path}`);
    });
  },
};
