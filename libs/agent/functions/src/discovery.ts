import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt, existingRealPath } from '#agent/access';

const MOST_ENTRIES = 20_000;
const CODE = /(?<!\.d)\.(?:[cm]?[jt]s|py)$/i;
const IGNORED = /^\.|^(?:node_modules|__pycache__|site-packages|tests?|__tests__)$/;
const TEST = /^test_.*\.py$|_test\.py$|^conftest\.py$|\.(?:test|spec)\.\w+$/i;
const MARKS_OF_AN_ENVIRONMENT = ['pyvenv.cfg', 'conda-meta'];

const COMMENT_LINE = /^[ \t]*(?:\/\/|\/?\*(?!.*\*\/)|#).*/gm;
const IMPORTS_SDK =
  /\b(?:from|require|import)[\s(]{0,20}['"]gatehouse['"]|^[^\S\n]*(?:from\s+gatehouse\s+import|import\s[\w., \t]*\bgatehouse)\b/m;

export const isCode = (path: string): boolean => CODE.test(path);

export const isTest = (path: string): boolean => TEST.test(basename(path));

/** Changes whenever the file is written or replaced. */
export function stampOf(path: string): string {
  const stats = attempt(() => statSync(path));
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'missing';
}

/** Judged by its text, since to import a stray script is to run it. Throws if the file cannot be read. */
export function mayDefineTools(file: string): boolean {
  const code = new TextDecoder().decode(readFileSync(file)).replace(COMMENT_LINE, '');
  return IMPORTS_SDK.test(code) && /\btool\b/.test(code);
}

export interface Listing {
  /** The real path of each file of code, and the path by which it was found. */
  files: Map<string, string>;
  /** Real paths. */
  folders: Set<string>;
  /** Why it is incomplete. */
  problems: string[];
}

/** The code in a folder and below, following links. `excluded` paths belong to other entries. */
export function listCode(root: string, excluded: readonly string[]): Listing {
  const listing: Listing = { files: new Map(), folders: new Set(), problems: [] };
  let entriesLeft = MOST_ENTRIES;
  const queue = [root];
  for (const folder of queue) {
    const real = existingRealPath(folder);
    if (real === undefined || listing.folders.has(real)) continue;
    let entries;
    try {
      entries = readdirSync(real, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      listing.problems.push((error as Error).message);
      continue;
    }
    if (folder !== root && entries.some(({ name }) => MARKS_OF_AN_ENVIRONMENT.includes(name))) continue;
    if ((entriesLeft -= entries.length) < 0) {
      listing.problems.push(`It holds more than ${MOST_ENTRIES} files. Name the folders that hold tools.`);
      break;
    }
    listing.folders.add(real);
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (IGNORED.test(entry.name) || excluded.includes(path)) continue;
      const kind = entry.isSymbolicLink() ? attempt(() => statSync(path)) : entry;
      if (kind?.isDirectory()) queue.push(path);
      else if (kind?.isFile() && isCode(path)) {
        const file = entry.isSymbolicLink() ? (existingRealPath(path) ?? path) : join(real, entry.name);
        if (!listing.files.has(file)) listing.files.set(file, path);
      }
    }
  }
  return listing;
}
