import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, sep } from 'node:path';

/** Whether `path` is `folder` or lies below it. Both are normalised. */
export function isWithin(path: string, folder: string): boolean {
  return (
    path.startsWith(folder) &&
    (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  );
}

/** For looks at the disk where failing just means that nothing is there to be seen. */
export function attempt<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export const isLink = (path: string): boolean =>
  attempt(() => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) ?? false;

/** The native call follows a link before it applies `..`, as the kernel does. Node's own version does not. */
export const existingRealPath = (path: string): string | undefined =>
  attempt(() => realpathSync.native(path));

/**
 * Where an absolute path leads. What does not exist yet is placed below its nearest existing parent.
 * Gives nothing when the way passes a link that dangles or loops.
 */
export function realPathOf(path: string): string | undefined {
  const missing: string[] = [];
  let existing = path;
  let real: string | undefined;
  while ((real = existingRealPath(existing)) === undefined) {
    if (dirname(existing) === existing) return undefined;
    missing.unshift(basename(existing));
    existing = dirname(existing);
  }
  if (missing[0] !== undefined && isLink(join(real, missing[0]))) return undefined;
  const joined = join(real, ...missing);
  // Climbing out of a missing folder leads back to names that exist, and those may be links.
  return missing.includes('..') ? realPathOf(joined) : joined;
}

const MAX_LINKS = 40;

/** The real location of every link that is followed on the way to a path. Whoever can replace one redirects the path. */
export function linksOnTheWay(path: string): string[] {
  const links: string[] = [];
  let reached = parse(path).root;
  const ahead = path.slice(reached.length).split(sep);
  for (let name = ahead.shift(); name !== undefined && links.length < MAX_LINKS; name = ahead.shift()) {
    const next = join(reached, name);
    const target = isLink(next) ? attempt(() => readlinkSync(next)) : undefined;
    if (target === undefined) {
      reached = next;
      continue;
    }
    links.push(next);
    if (isAbsolute(target)) reached = parse(target).root;
    ahead.unshift(...target.slice(parse(target).root.length).split(sep));
  }
  return links;
}

/** Drops repeats, and paths that lie below another. */
export function outermost(paths: Iterable<string>): string[] {
  const kept: string[] = [];
  for (const path of [...paths].sort()) {
    if (!kept.some((folder) => isWithin(path, folder))) kept.push(path);
  }
  return kept;
}
