import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { type DiskAccess, existingRealPath, isWithin } from '#agent/access';
import { type Mount, protections, ToolFailure } from '#agent/builtins';
import { Refusal } from '#agent/sources';

export interface WantedMounts {
  mounts?: string[];
  read_only_mounts?: string[];
}

export interface MountPlan {
  /** Each at its real path, and after those that it lies in. */
  mounts: Mount[];
  firstFolder: string | undefined;
  notes: string[];
}

const SYSTEM_FOLDERS = ['/proc', '/sys', '/dev', '/run', '/var/run', '/private/var/run'];
const REMOVABLE_DISKS = '/run/media';

function requireMountable(real: string, path: string): void {
  const overlaps = (folder: string): boolean => isWithin(real, folder) || isWithin(folder, real);
  const system = SYSTEM_FOLDERS.map((folder) => existingRealPath(folder) ?? folder);
  if (system.some(overlaps) && !isWithin(real, REMOVABLE_DISKS)) {
    const message = `${JSON.stringify(path)} would show the machine's processes, devices or sockets. No binding can grant this.`;
    throw new Refusal('PERMISSION_DENIED', message, 'protected path');
  }
}

/**
 * An engine takes a mount by its name, a moment after the agent has checked it. Where the result cannot be looked at,
 * the bot must have had no way to put a link there in between.
 */
function requireFixed(real: string, path: string, disk: DiskAccess): void {
  if (disk.reachBelow('/') === 'all') return;
  let outermost = real;
  while (disk.reachBelow(dirname(outermost)) === 'all') outermost = dirname(outermost);
  if (outermost === real) return;
  throw new Refusal(
    'PERMISSION_DENIED',
    `This engine cannot safely mount a part of an allowed folder. Mount ${JSON.stringify(outermost)} in place of ${JSON.stringify(path)}, and set "cwd".`,
    'paths: part of a folder',
  );
}

function check(
  path: string,
  disk: DiskAccess,
  canLookAfterwards: boolean,
): { real: string; isFolder: boolean } {
  const real = disk.resolve(path, 'read');
  requireMountable(real, path);
  const stats = lstatSync(real, { throwIfNoEntry: false });
  if (!stats?.isDirectory() && !stats?.isFile())
    throw new ToolFailure(`${JSON.stringify(path)} is missing, or is neither a folder nor a regular file`);
  if (stats.isDirectory()) disk.requireWholeFolder(real, path);
  if (!canLookAfterwards) requireFixed(real, path, disk);
  return { real, isFolder: stats.isDirectory() };
}

/** What a call asks for, with whatever no binding can grant covered up inside it. */
export function planMounts(wanted: WantedMounts, disk: DiskAccess, canLookAfterwards: boolean): MountPlan {
  const kinds = new Map<string, 'writable' | 'read-only'>();
  const notes: string[] = [];
  let firstFolder: string | undefined;
  for (const [paths = [], kind] of [
    [wanted.mounts, 'writable'],
    [wanted.read_only_mounts, 'read-only'],
  ] as const) {
    for (const path of paths) {
      const { real, isFolder } = check(path, disk, canLookAfterwards);
      const isCode = [...disk.protection.readOnly].some((code) => isWithin(real, code));
      kinds.set(real, isCode ? 'read-only' : kind);
      if (isFolder) firstFolder ??= real;
      if (real !== path) notes.push(`${JSON.stringify(path)} is mounted at ${JSON.stringify(real)}.`);
    }
  }

  const asked = [...kinds].map(([path, kind]) => ({ path, kind })).sort(outerFirst);
  const pathsOf = (wantedKind: string): string[] =>
    asked.flatMap(({ path, kind }) => (kind === wantedKind ? path : []));
  const byPath = new Map<string, Mount>(asked.map((mount) => [mount.path, mount]));
  for (const cover of asked.length > 0 ? protections(disk, pathsOf('writable'), pathsOf('read-only')) : []) {
    const around = asked.findLast(({ path }) => isWithin(cover.path, path));
    if (cover.kind !== 'writable' || around?.kind === 'writable') byPath.set(cover.path, cover);
  }
  const mounts = [...byPath.values()].sort(outerFirst);
  // Both engines read a mount as a line of CSV, in which a line break does not survive.
  if (mounts.some(({ path }) => /[\r\n]/.test(path)))
    throw new ToolFailure('a path with a line break cannot be mounted');
  return { mounts, firstFolder, notes };
}

const outerFirst = (a: { path: string }, b: { path: string }): number => a.path.length - b.path.length;
