import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { attempt, isWithin, linksOnTheWay, realPathOf } from './real-path.js';

/** Any process's entries, since a server's environment holds secrets too, and the kernel's views of all memory. */
const PROCESS_ENTRIES = /^\/proc\/(?:\d+|kcore|vmcore|kmsg)(?:\/|$)/;

/** A container or chroot may show the same processes in a second place. */
function otherProcMounts(): string[] {
  const mounts = attempt(() => readFileSync('/proc/self/mounts', 'utf8')) ?? '';
  return [...mounts.matchAll(/^\S+ (\S+) proc /gm)]
    .map(([, path = '']) =>
      path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))),
    )
    .filter((path) => !isWithin(path, '/proc'));
}

/** These systems usually ignore case and Unicode form, and a name that does not exist yet has no true spelling. */
const fold = (path: string): string =>
  process.platform === 'darwin' || process.platform === 'win32' ? path.normalize().toLowerCase() : path;

const isInAny = (path: string, folders: Iterable<string>): boolean => {
  for (const folder of folders) if (isWithin(fold(path), fold(folder))) return true;
  return false;
};

/** What no binding can grant, as real paths. None is ever forgotten, so replacing a link uncovers nothing. */
export class Protection {
  readonly hidden = new Set(otherProcMounts());
  readonly readOnly = new Set<string>();
  private readonly links = new Set<string>();

  constructor(
    private readonly hiddenPaths: () => string[],
    readOnlyPaths: string[],
  ) {
    for (const path of readOnlyPaths) this.keepReadOnly(path);
    this.refresh();
  }

  /** For code that the agent runs: a bot that could write it would have the owner's whole account. */
  keepReadOnly(path: string): void {
    this.add(path, this.readOnly);
  }

  /** For a file of secrets that the settings name. */
  hide(path: string): void {
    this.add(path, this.hidden);
  }

  /** Takes in paths that were added, created or redirected since the last look. */
  refresh(): void {
    for (const path of this.hiddenPaths()) this.add(path, this.hidden);
  }

  hides(real: string): boolean {
    return PROCESS_ENTRIES.test(real) || isInAny(real, this.hidden);
  }

  /** False for nearly every folder, which spares a walk the test of each entry. */
  hidesAnyIn(folder: string): boolean {
    return folder === '/proc' || [...this.hidden].some((path) => isInAny(path, [folder]));
  }

  /** Whether writing, moving or deleting this would change a protected path, or the way to one. */
  keeps(real: string): boolean {
    if (this.hides(real) || isInAny(real, this.readOnly)) return true;
    return [...this.hidden, ...this.readOnly, ...this.links].some((path) => isInAny(path, [real]));
  }

  private add(given: string, paths: Set<string>): void {
    const path = resolve(given);
    const real = realPathOf(path);
    paths.add(real ?? path);
    if (real !== path) for (const link of linksOnTheWay(path)) this.links.add(link);
  }
}
