import { lstatSync, type Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { sep } from 'node:path';
import { type DiskAccess, attempt } from '#agent/access';
import { PinnedFolder } from '../pinned.js';
import { pathGuards, pathParameter, READS, showName, textResult, type Tool } from '../tool.js';

const DEFAULT_LIMIT = 1000;

export interface VisibleEntry {
  dirent: Dirent;
  real: string;
  /** If not, it is a folder on the way to something that is. */
  isAllowed: boolean;
}

/** The entries that the limits let a bot know of, by name. */
export async function visibleEntries(folder: PinnedFolder, disk: DiskAccess): Promise<VisibleEntry[]> {
  const allows = disk.allowsEntriesOf(folder.real);
  const prefix = folder.real.endsWith(sep) ? folder.real : folder.real + sep;
  const entries: VisibleEntry[] = [];
  for (const dirent of await readdir(folder.path, { withFileTypes: true })) {
    const real = prefix + dirent.name;
    const isAllowed = allows(real);
    if (isAllowed || (dirent.isDirectory() && disk.reachBelow(real) !== 'none'))
      entries.push({ dirent, real, isAllowed });
  }
  return entries.sort((a, b) => (a.dirent.name < b.dirent.name ? -1 : 1));
}

function describe(folder: PinnedFolder, dirent: Dirent): string {
  const name = showName(dirent.name);
  if (dirent.isDirectory()) return `${name}/`;
  if (!dirent.isFile()) return `${name}\t${dirent.isSymbolicLink() ? 'link' : 'special'}`;
  return `${name}\t${attempt(() => lstatSync(folder.entry(dirent.name)).size) ?? '?'}`;
}

export const listDirectory: Tool<{ path: string; offset?: number; limit?: number }> = {
  name: 'list_directory',
  title: 'List a folder',
  description:
    'Lists one folder by name, dotfiles included, one entry a line. A folder ends in "/"; a file is followed by a tab ' +
    'and its size in bytes. Entries outside the allowed paths are left out. To look deeper, use search_files.',
  parameters: {
    path: pathParameter('The folder'),
    offset: { type: 'integer', minimum: 0, description: 'How many entries to skip.' },
    limit: {
      type: 'integer',
      minimum: 1,
      maximum: 10_000,
      description: `The most entries to list; ${DEFAULT_LIMIT} by default.`,
    },
  },
  required: ['path'],
  annotations: READS,
  guards: pathGuards('path'),
  run({ path, offset = 0, limit = DEFAULT_LIMIT }, access) {
    const disk = access.onDisk();
    return PinnedFolder.open(disk.resolve(path, 'read')).use(async (folder) => {
      const entries = await visibleEntries(folder, disk);
      const end = offset + limit;
      const lines = entries.slice(offset, end).map(({ dirent }) => describe(folder, dirent));
      return textResult(
        lines.join('\n') || '[No entries]',
        end < entries.length && `Cut after ${end} of ${entries.length} entries: continue with offset ${end}.`,
      );
    });
  },
};
