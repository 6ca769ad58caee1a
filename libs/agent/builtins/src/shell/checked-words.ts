import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { escape, Minimatch } from 'minimatch';
import type { CommandWord, SimpleCommand } from '#common/policy';
import { type Access, type DiskAccess, existingRealPath } from '#agent/access';
import { ToolFailure } from '../tool.js';

const MAX_WORDS = 5000;
const MAX_ENTRIES_READ = 500_000;
const GLOB_OPTIONS = { nonegate: true, nocomment: true, noext: true, nobrace: true, noglobstar: true };

interface Segment {
  literal: string;
  pattern: string;
  isGlob: boolean;
}

function segmentsOf(word: CommandWord): Segment[] {
  let last: Segment = { literal: '', pattern: '', isGlob: false };
  const segments = [last];
  for (const { kind, text } of word.pieces) {
    for (const [index, part] of text.split('/').entries()) {
      if (index > 0) segments.push((last = { literal: '', pattern: '', isGlob: false }));
      last.literal += part;
      last.pattern += kind === 'glob' ? part : escape(part);
      last.isGlob ||= kind === 'glob';
    }
  }
  return segments;
}

/** Expands file globs as a shell would, but only to names that the limits let the bot see. */
export class GlobExpander {
  private entriesLeft = MAX_ENTRIES_READ;

  constructor(
    private readonly cwd: string,
    private readonly disk: DiskAccess,
    private readonly signal: AbortSignal,
  ) {}

  async expand(word: CommandWord): Promise<string[]> {
    if (!word.pieces.some((piece) => piece.kind === 'glob')) return [word.value];
    const segments = segmentsOf(word);
    let paths = [''];
    for (const [index, segment] of segments.entries()) {
      const slash = index < segments.length - 1 ? '/' : '';
      const glob = segment.isGlob ? new Minimatch(segment.pattern, GLOB_OPTIONS) : undefined;
      const next: string[] = [];
      for (const folder of paths) {
        const names = glob ? await this.matchesIn(folder, glob) : [segment.literal];
        for (const name of names) next.push(folder + name + slash);
        this.spend(names.length);
      }
      paths = next;
    }
    if (segments.at(-1)?.isGlob === false) paths = paths.filter((path) => this.isPresent(path));
    return paths.length > 0 ? paths : [word.value];
  }

  private async matchesIn(folder: string, glob: Minimatch): Promise<string[]> {
    this.signal.throwIfAborted();
    const real = existingRealPath(this.anchor(folder));
    if (real === undefined || this.disk.reachBelow(real) === 'none') return [];
    const entries = await readdir(real, { withFileTypes: true }).catch(() => []);
    this.spend(entries.length);
    const allows = this.disk.allowsEntriesOf(real);
    return entries
      .filter((entry) => glob.match(entry.name))
      .filter((entry) => {
        const path = join(real, entry.name);
        return allows(path) || (entry.isDirectory() && this.disk.reachBelow(path) !== 'none');
      })
      .map((entry) => entry.name)
      .sort();
  }

  private isPresent(path: string): boolean {
    const real = existingRealPath(this.anchor(path));
    return real !== undefined && this.disk.allows(real);
  }

  private anchor(path: string): string {
    return path.startsWith('/') ? path : `${this.cwd}/${path}`;
  }

  private spend(entries: number): void {
    this.entriesLeft -= entries;
    if (this.entriesLeft < 0) throw new ToolFailure('the globs cover too many files. Narrow them');
  }
}

/**
 * Expands and rechecks each command, and gives what runs them. The script holds only operators and numbers: the words
 * are its arguments, which a shell never parses. `exec` runs programs alone, since some builtins evaluate their arguments.
 */
export async function checkedArgv(
  commands: readonly SimpleCommand[],
  globs: Pick<GlobExpander, 'expand'>,
  access: Access,
): Promise<string[]> {
  const all: string[] = [];
  let script = '';
  for (const { joinedBy, words, redirects } of commands) {
    const expanded: string[] = [];
    for (const word of words) {
      const values = await globs.expand(word);
      if (all.length + expanded.length + values.length > MAX_WORDS) {
        throw new ToolFailure(`the command has more than ${MAX_WORDS} words once its globs are expanded`);
      }
      expanded.push(...values);
    }
    access.requireWords(expanded);
    if (expanded[0]?.startsWith('-')) throw new ToolFailure('a command must start with a program');
    const references = expanded.map((word) => `"\${${all.push(word)}}"`);
    script += `${script && joinedBy} (exec ${[...references, ...redirects].join(' ')}) `;
  }
  return ['/bin/sh', '-c', script, 'sh', ...all];
}
