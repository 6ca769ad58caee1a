import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip, gzipSync } from 'node:zlib';
import { extract, pack } from 'tar-stream';
import { ConfigError } from '#agent/config';

const MiB = 1024 * 1024;

export const ARCHIVE_LIMITS = {
  packedBytes: 32 * MiB,
  /** With the headers, so that nothing in an archive goes uncounted. */
  unpackedBytes: 128 * MiB,
  /** Files and folders, named or implied. */
  entries: 20_000,
  pathBytes: 512,
} as const;

export interface PackedFile {
  content: Buffer;
  isProgram: boolean;
}

/** By their paths, which have no `.`, `..` or empty part. */
export type Files = Map<string, PackedFile>;

export const tooLarge = (what: string, limit: number): ConfigError =>
  new ConfigError(`${what} is larger than ${limit / MiB} MiB, the limit for a plugin.`);

const damaged = (name: string, cause: string): ConfigError =>
  new ConfigError(`${name} is damaged or is not a plugin (${cause}). Copy or pack it again.`);

/** Admits the paths of one archive, if they mean the same on every disk and stay in its folder. */
export class PathChecker {
  /** By folded path, since some disks ignore case and Unicode form. */
  private readonly seen = new Map<string, { path: string; isFolder: boolean }>();

  constructor(private readonly archive: string) {}

  refusal(path: string, cause: string): ConfigError {
    return new ConfigError(`${this.archive} is refused: ${JSON.stringify(path.slice(0, 200))} ${cause}.`);
  }

  /** Gives the plain form of the path. */
  admit(written: string, isFolder: boolean): string {
    const parts = written.split('/').filter((part) => part !== '' && part !== '.');
    if (/^(\/|[a-z]:)/i.test(written) || parts.includes('..'))
      throw this.refusal(written, "leaves the plugin's folder");
    if (/[\\\p{Cc}\uFFFD]/u.test(written))
      throw this.refusal(written, 'has a backslash, a control character or broken text in its name');
    if (Buffer.byteLength(written) > ARCHIVE_LIMITS.pathBytes || parts.some(isTooLongForDisk))
      throw this.refusal(written, 'has too long a name');
    if (parts.length === 0 && !isFolder) throw this.refusal(written, 'has no name');
    let path = '';
    for (const [index, part] of parts.entries()) {
      path += index === 0 ? part : `/${part}`;
      this.note(path, isFolder || index < parts.length - 1);
    }
    return path;
  }

  private note(path: string, isFolder: boolean): void {
    const folded = path.normalize().toLowerCase();
    const earlier = this.seen.get(folded);
    if (earlier && earlier.path !== path)
      throw this.refusal(path, `is the same name as ${JSON.stringify(earlier.path)} on some disks`);
    if (earlier && !(earlier.isFolder && isFolder)) throw this.refusal(path, 'appears twice');
    if (this.seen.set(folded, { path, isFolder }).size > ARCHIVE_LIMITS.entries)
      throw new ConfigError(`${this.archive} has more than ${ARCHIVE_LIMITS.entries} files and folders.`);
  }
}

const isTooLongForDisk = (part: string): boolean => Buffer.byteLength(part) > 255;

/** Checks the whole archive in memory, so that a refused one has put nothing on the disk. `name` is for messages. */
export async function readArchive(name: string, packed: Buffer): Promise<Files> {
  const { unpackedBytes } = ARCHIVE_LIMITS;
  if (packed.length === 0) throw damaged(name, 'it is empty');
  try {
    // This also checks the sum and the length at the end of the file.
    const tar = await promisify(gunzip)(packed, { maxOutputLength: unpackedBytes });
    return await readEntries(name, tar);
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(`${name}, unpacked,`, unpackedBytes);
    throw damaged(name, message);
  }
}

async function readEntries(name: string, tar: Buffer): Promise<Files> {
  // A tar file that was cut between two entries is otherwise well formed.
  if (tar.subarray(-1024).some(Boolean)) throw damaged(name, 'its end is missing');
  const paths = new PathChecker(name);
  const files: Files = new Map();
  const entries = extract();
  entries.end(tar);
  for await (const entry of entries) {
    const { name: written, type, size = 0, mode = 0 } = entry.header;
    if (type !== 'file' && type !== 'directory')
      throw paths.refusal(written, `is ${type?.endsWith('link') ? 'a link' : 'a special file'}`);
    if (!(size >= 0 && size <= tar.length)) throw damaged(name, 'a file has an impossible size');
    const path = paths.admit(written, type === 'directory');
    if (type === 'file') files.set(path, { content: await buffer(entry), isProgram: (mode & 0o100) !== 0 });
    else entry.resume();
  }
  return files;
}

/** The same files give the same bytes: their order, times, owners and modes play no part. */
export async function writeArchive(name: string, files: Files): Promise<Buffer> {
  const { packedBytes, unpackedBytes } = ARCHIVE_LIMITS;
  const entries = pack();
  for (const [path, { content, isProgram }] of [...files].sort(([a], [b]) => (a < b ? -1 : 1)))
    entries.entry({ name: path, mode: isProgram ? 0o755 : 0o644, mtime: new Date('2000-01-01') }, content);
  entries.finalize();
  const tar = await buffer(entries);
  if (tar.length > unpackedBytes) throw tooLarge(`${name}, unpacked,`, unpackedBytes);
  const packed = gzipSync(tar, { level: 9 });
  if (packed.length > packedBytes) throw tooLarge(name, packedBytes);
  // This byte of the header names the system that packed it: now "unknown".
  packed[9] = 255;
  return packed;
}
