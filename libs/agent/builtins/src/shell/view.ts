import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '#agent/sources';
import { type DiskAccess, attempt, existingRealPath, isLink, isWithin, outermost } from '#agent/access';
import { visibleEntries } from '../files/list-directory.js';
import { hostSockets } from '../host-sockets.js';
import { PinnedFolder } from '../pinned.js';
import { errorCode } from '../tool.js';
import type { Needed } from './toolchains.js';

const MAX_MOUNTS = 500;

/** One step in building the file system that a command sees. Paths are real. */
export type Mount =
  | {
      kind:
        'writable' | 'read-only' | 'scratch' | 'git-identity' | 'folder' | 'hidden-folder' | 'hidden-file';
      path: string;
    }
  | { kind: 'link'; path: string; target: string };

const isFolder = (path: string): boolean => attempt(() => lstatSync(path).isDirectory()) ?? false;
const exists = (path: string): boolean => existingRealPath(path) === path;
const isInAny = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => isWithin(path, folder));
const mountsOf = (kind: Exclude<Mount['kind'], 'link'>, paths: Iterable<string>): Mount[] =>
  [...paths].map((path) => ({ kind, path }));

/** What the patterns match now: whole folders and single files, and folders that are allowed without their content. */
async function findAllowed(
  disk: DiskAccess,
  signal: AbortSignal,
): Promise<{ whole: string[]; bare: string[] }> {
  const whole: string[] = [];
  const bare: string[] = [];

  async function visit(real: string, isDirectory: boolean): Promise<void> {
    signal.throwIfAborted();
    const reach = isDirectory ? disk.reachBelow(real) : 'none';
    if (disk.allows(real)) (isDirectory && reach !== 'all' ? bare : whole).push(real);
    if (whole.length + bare.length > MAX_MOUNTS) {
      const message = `The allowed paths match more than ${MAX_MOUNTS} separate files, too many to confine a command to. An admin can allow their folder instead.`;
      throw new Refusal('PERMISSION_DENIED', message, 'confinement: too many matches');
    }
    if (reach === 'none' || whole.at(-1) === real) return;
    const entries = await attempt(() => PinnedFolder.open(real))
      ?.use((folder) => visibleEntries(folder, disk))
      .catch(() => []);
    for (const { dirent, real: path } of entries ?? []) {
      if (dirent.isDirectory() || dirent.isFile()) await visit(path, dirent.isDirectory());
    }
  }

  const roots = new Set(disk.roots.map((root) => root.real).filter(exists));
  for (const root of [...roots].sort()) if (!isInAny(root, whole)) await visit(root, isFolder(root));
  return { whole: outermost(whole), bare };
}

/**
 * What to cover so that `path` is covered, or nothing if it does not exist. A command can close a folder of its user's,
 * and the next one open it again, so a folder that cannot be looked into is covered whole.
 */
function coverFor(path: string): string | undefined {
  try {
    lstatSync(path);
    return path;
  } catch (error) {
    return errorCode(error) === 'EACCES' ? coverFor(dirname(path)) : undefined;
  }
}

/** Covers what no binding can grant, wherever the other mounts would show it. */
export function protections(
  disk: DiskAccess,
  writable: readonly string[],
  readOnly: readonly string[],
): Mount[] {
  const covers = (paths: Iterable<string>, within: readonly string[]): string[] =>
    outermost(
      [...paths].filter((path) => isInAny(path, within)).flatMap((path) => coverFor(path) ?? []),
    ).filter((path) => !isLink(path));
  const hidden = covers([...disk.protection.hidden, ...hostSockets()], [...writable, ...readOnly]);
  const code = covers(disk.protection.readOnly, writable).filter((path) => !isInAny(path, hidden));

  // Renaming a parent would carry a protected path out from under its name. A mount point cannot be renamed.
  const parents = new Set<string>();
  for (const path of [...hidden, ...code]) {
    for (
      let parent = dirname(path);
      isInAny(parent, writable) && !writable.includes(parent);
      parent = dirname(parent)
    ) {
      parents.add(parent);
    }
  }
  return [
    ...[...parents].map((path): Mount => ({ kind: isInAny(path, code) ? 'read-only' : 'writable', path })),
    ...mountsOf('read-only', code),
    ...hidden.map((path): Mount => ({ kind: isFolder(path) ? 'hidden-folder' : 'hidden-file', path })),
  ];
}

/** Lets a path that has a link on its way be used as it is written. */
function aliases(paths: readonly { written: string; real: string }[], shown: readonly string[]): Mount[] {
  const targets = new Map(
    paths.filter(({ written, real }) => written !== real).map(({ written, real }) => [written, real]),
  );
  return outermost(targets.keys())
    .filter((path) => !isInAny(path, shown))
    .map((path) => ({ kind: 'link', path, target: targets.get(path) ?? path }));
}

/** The mounts for one command, each after those that it lies in. Without `paths` that is the whole machine. */
export async function planView(
  disk: DiskAccess,
  needed: readonly Needed[],
  home: string,
  signal: AbortSignal,
): Promise<Mount[]> {
  const { whole, bare } =
    disk.reachBelow('/') === 'all' ? { whole: ['/'], bare: [] } : await findAllowed(disk, signal);
  const trusted = needed.filter(
    ({ real, via }) =>
      exists(real) && !disk.protection.hides(real) && !via.some((link) => isInAny(link, whole)),
  );
  const isCode = (path: string): boolean => isInAny(path, [...disk.protection.readOnly]);
  const writable = whole.filter((path) => !isCode(path));
  const readOnly = outermost([...trusted.map(({ real }) => real), ...whole.filter(isCode)]).filter(
    (path) => !isInAny(path, writable),
  );
  const shown = [...writable, ...readOnly];
  const realHome = existingRealPath(home) ?? home;
  const scratch = [...new Set(['/tmp', realHome])].filter((path) => path !== '/' && !isInAny(path, shown));

  const mounts = [
    ...mountsOf('scratch', scratch),
    ...mountsOf(
      'folder',
      bare.filter((path) => !isInAny(path, shown)),
    ),
    ...mountsOf('read-only', readOnly),
    ...mountsOf('writable', writable),
    ...aliases([...trusted, ...disk.roots, { written: home, real: realHome }], shown),
    ...protections(disk, writable, readOnly),
  ];
  const gitConfig = join(realHome, '.gitconfig');
  if (scratch.includes(realHome) && !mounts.some(({ path }) => path === gitConfig)) {
    mounts.push({ kind: 'git-identity', path: gitConfig });
  }
  return mounts.sort((a, b) => a.path.length - b.path.length);
}
